#include "formats/stablehlo/function_translator.h"

#include <algorithm>
#include <deque>
#include <iterator>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"

#include "formats/stablehlo/accuracy.h"
#include "formats/stablehlo/host_call.h"
#include "formats/stablehlo/op_attributes.h"
#include "formats/stablehlo/op_names.h"
#include "formats/stablehlo/partition/markers.h"
#include "formats/stablehlo/scatter_windows.h"
#include "formats/stablehlo/syntax.h"
#include "graph/builder.h"

namespace jitc::stablehlo {
namespace {

// A short module could otherwise stand for an enormous graph.
constexpr int64_t kMaxImpliedValues = 2'000'000;

using TensorTypes = absl::InlinedVector<const TensorType*, 4>;

void Flatten(const MlirType& type, TensorTypes& tensors) {
  if (type.kind == MlirType::kTensor) tensors.push_back(&type.tensor);
  for (const MlirType* element : type.elements) Flatten(*element, tensors);
}

absl::StatusOr<TensorTypes> Flatten(absl::Span<const MlirType* const> types) {
  TensorTypes tensors;
  for (const MlirType* type : types) {
    if (type->kind == MlirType::kUnsupported) {
      return Unimplemented("the type {} is not supported", type->spelling);
    }
    Flatten(*type, tensors);
  }
  return tensors;
}

absl::Status CheckDeclared(std::string_view name, ValueSpan results, const TensorTypes& declared) {
  if (results.size() != declared.size()) {
    return InvalidArgument("{} gives {} tensors, but is declared to give {}", name, results.size(),
                           declared.size());
  }
  for (int i = 0; i < results.size(); ++i) {
    if (Compatible(results[i].type(), *declared[i])) continue;
    return InvalidArgument("result {} of {} is {}, but is declared as {}", i, name,
                           ToString(results[i].type()), ToString(*declared[i]));
  }
  return absl::OkStatus();
}

// `tensors` are those of a value of `type`.
void AssertBounds(Builder& b, const MlirType& type, ValueSpan tensors) {
  for (const MlirType* element : type.elements) {
    AssertBounds(b, *element, tensors.first(element->tensor_count));
    tensors.remove_prefix(element->tensor_count);
  }
  for (int axis = 0; axis < type.bounds.size(); ++axis) {
    const int64_t bound = type.bounds[axis];
    if (bound == kUnknownDim) continue;
    const Value size = b.Reshape(b.DimensionSize(tensors[0], axis), {});
    b.Add(Op::kShapeAssertion, {b.Compare(Direction::kGe, b.SplatInt({DType::kI64}, bound), size)},
          {{Attr::kMessage, fmt::format("dimension {} of a {} is past its bound of {}", axis,
                                        ToString(type.tensor), bound)}});
  }
}

void CollectOuterValues(const MlirRegion& region, ValueId first_inner, std::vector<ValueId>& ids) {
  for (const MlirOp& op : region.ops) {
    for (ValueId operand : op.operands) {
      if (operand < first_inner) ids.push_back(operand);
    }
    for (const MlirRegion& inner : op.regions) CollectOuterValues(inner, first_inner, ids);
  }
}

// The values that `region` uses but does not define, in order of definition.
std::vector<ValueId> OuterValues(const MlirRegion& region) {
  std::vector<ValueId> ids;
  CollectOuterValues(region, region.first_value, ids);
  absl::c_sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  return ids;
}

// The call, if all that `region` does is to return that call's results.
const MlirOp* SoleCall(const MlirRegion& region) {
  if (!region.arguments.empty() || region.ops.size() != 2) return nullptr;
  const MlirOp& call = region.ops[0];
  const ValueIds& returned = region.ops[1].operands;
  if (call.name != "func.call" || !CalleeOf(call) || !IsReturn(region.ops[1].name) ||
      returned.size() != call.result_count) {
    return nullptr;
  }
  for (int i = 0; i < returned.size(); ++i) {
    if (returned[i] != call.first_result + i) return nullptr;
  }
  return &call;
}

AttrDictionary NestedAttrs(const MlirOp& op, std::string_view name) {
  return FieldsOf(Find(op.attrs, name));
}

// A custom call may keep the attributes of the op that it stands for apart.
AttrDictionary AttributesOf(const MlirOp& op) {
  if (op.name != "stablehlo.custom_call") return op.attrs;
  for (std::string_view name : {"mhlo.attributes", "mhlo.backend_config", "backend_config"}) {
    if (const AttrDictionary nested = NestedAttrs(op, name); !nested.empty()) return nested;
  }
  return op.attrs;
}

// Removes the last operands of a custom call, if they are its results' shapes. Returns them.
absl::StatusOr<ValueIds> TakeResultShapes(MlirOp& op) {
  const MlirAttr* listed = Find(op.attrs, "indices_of_shape_operands");
  if (listed == nullptr) return ValueIds();
  const Dims indices = AsIntegers(*listed).value_or(Dims());
  const int64_t first = std::ssize(op.operands) - std::ssize(indices);
  if (first < 0 || indices != Sequence(first, indices.size())) {
    return InvalidArgument("indices_of_shape_operands must list the last operands");
  }
  ValueIds shapes(op.operands.begin() + first, op.operands.end());
  op.operands.resize(first);
  return shapes;
}

// Whether an op on quantised types works on the numbers that they stand for. Otherwise it moves the
// stored integers, or leaves them to its regions.
bool ComputesWithNumbers(const MlirOp& source, const KnownOp& known) {
  if (!source.regions.empty() || CalleeOf(source)) return false;
  if (source.name.ends_with("constant") || source.name.ends_with("bitcast_convert")) return false;
  if (known.kind != KnownOp::kGraphOp)
    return known.kind == KnownOp::kExpanded || known.kind == KnownOp::kSameNumbers;
  if (known.op == Op::kDynamicConv || known.op == Op::kDynamicIota) return true;
  return (Info(known.op).traits & (kDataMovement | kDynamicShape | kControlFlow)) == 0;
}

// The outer values that an op's regions use, other than constants. They become its last operands.
struct Captures {
  Values values;
  absl::flat_hash_map<Value, int> index;
};

// What the builder needs for one node.
struct NodeParts {
  Op op;
  AttrDictionary attrs;
  Values operands;
  std::vector<GraphPtr> regions;
};

class FunctionTranslator {
 public:
  FunctionTranslator(const MlirModule& module, MlirFunction& function, Translation& translation)
      : module_(module), function_(function), translation_(translation) {}

  absl::StatusOr<GraphPtr> Translate() {
    MlirRegion& body = *function_.body;
    JITC_RETURN_IF_ERROR(At(function_.position, MakeRoomForTensors()));
    JITC_ASSIGN_OR_RETURN(GraphPtr graph, Region(body, {}, {}, /*return_captures=*/false));
    const absl::StatusOr<TensorTypes> declared = Flatten(function_.result_types);
    const absl::Status status = declared.ok()
                                    ? CheckDeclared("the function", graph->results(), *declared)
                                    : declared.status();
    if (!status.ok()) return At(body.ops.back().position, status);
    return graph;
  }

 private:
  absl::Status At(Position position, const absl::Status& error) const {
    return error.ok() ? error : WithLocation(error, module_.Locate(position));
  }

  absl::Status CountImplied(int64_t values) {
    if ((translation_.implied_values += values) <= kMaxImpliedValues) return absl::OkStatus();
    return ResourceExhausted("tuples and captures add more than {} values to the module",
                             kMaxImpliedValues);
  }

  absl::Status MakeRoomForTensors() {
    int64_t implied = ImpliedByOperands(*function_.body);
    for (const MlirType* type : function_.value_types) implied += type->tree_size - 1;
    for (const MlirType* type : function_.result_types) implied += type->tree_size - 1;
    JITC_RETURN_IF_ERROR(CountImplied(implied));
    first_tensor_.reserve(function_.value_types.size() + 1);
    first_tensor_.push_back(0);
    for (const MlirType* type : function_.value_types) {
      first_tensor_.push_back(first_tensor_.back() + type->tensor_count);
    }
    tensors_.resize(first_tensor_.back());
    return absl::OkStatus();
  }

  int64_t ImpliedByOperands(const MlirRegion& region) const {
    int64_t count = 0;
    for (const MlirOp& op : region.ops) {
      // It takes only a part of its operand.
      if (op.name == "stablehlo.get_tuple_element" && op.regions.empty()) continue;
      for (ValueId id : op.operands) count += function_.value_types[id]->tree_size - 1;
      for (const MlirRegion& inner : op.regions) count += ImpliedByOperands(inner);
    }
    return count;
  }

  // One for a tensor, and any number for a tuple.
  absl::Span<Value> TensorsOf(ValueId id) {
    return absl::MakeSpan(tensors_.data() + first_tensor_[id],
                          tensors_.data() + first_tensor_[id + 1]);
  }

  absl::Span<const MlirType* const> TypesOf(ValueId first, int count) const {
    return absl::MakeConstSpan(function_.value_types).subspan(first, count);
  }

  Values TensorsOf(absl::Span<const ValueId> ids) {
    Values tensors;
    for (ValueId id : ids) absl::c_copy(TensorsOf(id), std::back_inserter(tensors));
    return tensors;
  }

  void AssertBoundsOf(Builder& b, ValueId first, int64_t count) {
    for (ValueId id = first; id < first + count && b.ok(); ++id)
      AssertBounds(b, *function_.value_types[id], TensorsOf(id));
  }

  absl::Status AddParameters(Builder& b, const MlirRegion& region) {
    for (int i = 0; i < region.arguments.size(); ++i) {
      const auto [position, name] = region.arguments[i];
      const ValueId id = region.first_value + i;
      const absl::StatusOr<TensorTypes> types = Flatten(TypesOf(id, 1));
      if (!types.ok()) return At(position, types.status());
      b.set_location(module_.Locate(position));
      Value* next = TensorsOf(id).data();
      for (const TensorType* type : *types) *next++ = b.Parameter(*type, std::string(name));
    }
    return b.status();
  }

  // A closed graph that takes the region's arguments, then `captures`. `outer` lists the outer
  // values that the region uses; while it is translated, they stand for its own.
  absl::StatusOr<GraphPtr> Region(MlirRegion& region, const std::vector<ValueId>& outer,
                                  const Captures& captures, bool return_captures) {
    if (region.ops.empty() || !IsReturn(region.ops.back().name)) {
      return At(region.position, InvalidArgument("the region does not end with a return"));
    }
    Builder b(&region == &*function_.body ? std::string(function_.name) : "");
    JITC_RETURN_IF_ERROR(AddParameters(b, region));
    Values captured;
    for (Value value : captures.values) captured.push_back(b.Parameter(value.type()));
    if (&region == &*function_.body)
      AssertBoundsOf(b, region.first_value, std::ssize(region.arguments));

    const Values hidden = TensorsOf(outer);
    JITC_RETURN_IF_ERROR(
        At(region.position, CountImplied(std::max(captured.size(), hidden.size()))));
    for (ValueId id : outer) {
      for (Value& value : TensorsOf(id)) {
        const Node* constant = value.DefinedBy(Op::kConstant);
        value = constant ? b.Clone(*constant, {})[0] : captured[captures.index.at(value)];
      }
    }
    for (MlirOp& op : absl::MakeSpan(region.ops).first(region.ops.size() - 1)) {
      if (absl::Status status = Operation(b, op); !status.ok()) return At(op.position, status);
      op = {};
    }
    Values results = TensorsOf(region.ops.back().operands);
    if (return_captures) results.insert(results.end(), captured.begin(), captured.end());
    const Value* original = hidden.data();
    for (ValueId id : outer) {
      for (Value& value : TensorsOf(id)) value = *original++;
    }
    return b.Finish(results);
  }

  // Adds the regions of `source`, and what they capture as further operands.
  absl::Status AddRegions(MlirOp& source, NodeParts& node, bool may_capture) {
    std::vector<std::vector<ValueId>> outer;
    Captures captures;
    for (const MlirRegion& region : source.regions) {
      for (ValueId id : outer.emplace_back(OuterValues(region))) {
        for (Value value : TensorsOf(id)) {
          if (value.DefinedBy(Op::kConstant)) continue;
          if (captures.index.emplace(value, captures.values.size()).second) {
            captures.values.push_back(value);
          }
        }
      }
    }
    const bool is_while = node.op == Op::kWhile;
    if (!captures.values.empty() && !may_capture) {
      return Unimplemented(
          "the region of {} uses the value from line {}; from outside it may use only constants",
          source.name, captures.values[0].node->location.line);
    }
    for (int i = 0; i < source.regions.size(); ++i) {
      JITC_ASSIGN_OR_RETURN(GraphPtr graph,
                            Region(source.regions[i], outer[i], captures, is_while && i == 1));
      node.regions.push_back(std::move(graph));
    }
    node.operands.insert(node.operands.end(), captures.values.begin(), captures.values.end());
    return absl::OkStatus();
  }

  // All reductions that apply one op to one type share a region.
  absl::Status AddAppliedOp(NodeParts& node) {
    const auto* name = FindAs<std::string_view>(node.attrs, kAppliedOp);
    if (name == nullptr || node.operands.empty()) return absl::OkStatus();
    JITC_ASSIGN_OR_RETURN(const KnownOp known, Identify({*name}));
    if (known.kind != KnownOp::kGraphOp) return InvalidArgument("reduce cannot apply {}", *name);
    const DType dtype = node.operands.back().dtype();
    GraphPtr& combiner = translation_.combiners[{known.op, dtype}];
    if (combiner == nullptr) {
      JITC_ASSIGN_OR_RETURN(combiner, BinaryCombiner(known.op, dtype));
    }
    node.regions.push_back(combiner);
    return absl::OkStatus();
  }

  // Branches that each only call a function on the same arguments are those functions.
  bool AddCalledBranches(const MlirOp& source, NodeParts& node) {
    if (node.op != Op::kCase && node.op != Op::kIf) return false;
    const MlirOp* first = SoleCall(source.regions[0]);
    std::vector<GraphPtr> branches;
    for (const MlirRegion& region : source.regions) {
      const MlirOp* call = SoleCall(region);
      if (call == nullptr || call->operands != first->operands) return false;
      branches.push_back(translation_.functions.at(*CalleeOf(*call)));
    }
    const Values arguments = TensorsOf(first->operands);
    node.operands.insert(node.operands.end(), arguments.begin(), arguments.end());
    node.regions = std::move(branches);
    return true;
  }

  absl::StatusOr<Literal> LoadResource(ResourceRef resource, const TensorType& type) const {
    const auto found = module_.resources.find(resource.name);
    if (found == module_.resources.end()) {
      return InvalidArgument(
          "the module lacks the data of dense_resource<{}>; save it without eliding constants",
          resource.name);
    }
    if (!type.is_static()) return InvalidArgument("a constant must have a static shape");
    const std::pair key(resource.name, type.dtype);
    if (const auto used = translation_.resources.find(key);
        used != translation_.resources.end() &&
        used->second.type().element_count() == type.element_count()) {
      return used->second.WithType(type);
    }
    JITC_ASSIGN_OR_RETURN(Literal literal, LiteralFromBlob(type, found->second));
    return translation_.resources[key] = std::move(literal);
  }

  absl::StatusOr<Values> AddNode(Builder& b, NodeParts&& node, const TensorType& result) const {
    if (const auto* resource =
            node.op == Op::kConstant ? FindAs<ResourceRef>(node.attrs, "value") : nullptr) {
      JITC_ASSIGN_OR_RETURN(Literal literal, LoadResource(*resource, result));
      return Values{b.Constant(std::move(literal))};
    }
    JITC_ASSIGN_OR_RETURN(Attributes attrs, TranslateAttributes(node.op, node.attrs, result));
    if (node.op == Op::kDotGeneral || node.op == Op::kConvolution || node.op == Op::kDynamicConv) {
      if (!node.regions.empty()) return InvalidArgument("{} takes no region", Name(node.op));
      return Values{AddProduct(b, node.op, node.operands, std::move(attrs), node.attrs)};
    }
    return b.Add(node.op, node.operands, std::move(attrs), std::move(node.regions));
  }

  absl::StatusOr<Values> GraphOp(Builder& b, MlirOp& source, Op op, const TensorType& result) {
    NodeParts node{op, AttributesOf(source), TensorsOf(source.operands)};
    const size_t explicit_operands = node.operands.size();
    if (const auto callee = CalleeOf(source))
      node.regions.push_back(translation_.functions.at(*callee));
    if (op == Op::kReduce) JITC_RETURN_IF_ERROR(AddAppliedOp(node));
    if (!source.regions.empty() && !AddCalledBranches(source, node)) {
      const bool may_capture = op == Op::kWhile || op == Op::kCase || op == Op::kIf;
      JITC_RETURN_IF_ERROR(AddRegions(source, node, may_capture));
    }
    absl::StatusOr<Values> results = AddNode(b, std::move(node), result);
    if (results.ok() && op == Op::kWhile) results->resize(explicit_operands);
    if (results.ok() && b.ok() && op == Op::kScatter && IsWrittenForXla(module_)) {
      return DropWholeWindows(b, *results->front().node);
    }
    return results;
  }

  absl::StatusOr<Values> Composite(Builder& b, const MlirOp& source, const TensorType& result) {
    const auto* name = FindAs<std::string_view>(source.attrs, "name");
    const std::optional<std::string_view> callee = CalleeOf(source);
    if (name == nullptr || !callee) {
      return InvalidArgument("a composite needs a name and a decomposition");
    }
    const GraphPtr& decomposition = translation_.functions.at(*callee);
    if (*name == kSteeredCall) {
      NodeParts call{Op::kCall,
                     NestedAttrs(source, "composite_attributes"),
                     TensorsOf(source.operands),
                     {decomposition}};
      if (const auto rule = RuleOf(source))
        call.regions.push_back(translation_.functions.at(*rule));
      return AddNode(b, std::move(call), result);
    }
    const std::optional<Op> op = FindComposite(*name);
    if (!op) return b.Call(decomposition, TensorsOf(source.operands));

    NodeParts node{*op, NestedAttrs(source, "composite_attributes"), TensorsOf(source.operands)};
    if (Info(*op).region_count > 0) {  // The decomposition uses the op's region once.
      for (const Node& inner : decomposition->nodes()) {
        node.regions.insert(node.regions.end(), inner.regions.begin(), inner.regions.end());
      }
    }
    return AddNode(b, std::move(node), result);
  }

  absl::StatusOr<Values> TupleElement(const MlirOp& source) {
    const auto* index = FindAs<int64_t>(source.attrs, "index");
    if (index == nullptr || source.operands.size() != 1) {
      return InvalidArgument("get_tuple_element needs one operand and an index");
    }
    const MlirType& tuple = *function_.value_types[source.operands[0]];
    if (*index < 0 || *index >= tuple.elements.size()) {
      return InvalidArgument("{} has no element {}", ToString(tuple), *index);
    }
    const Value* first = TensorsOf(source.operands[0]).data();
    for (int i = 0; i < *index; ++i) first += tuple.elements[i]->tensor_count;
    return Values(first, first + tuple.elements[*index]->tensor_count);
  }

  absl::StatusOr<Values> Expand(Builder& b, MlirOp& source, const Expansion& expansion,
                                const TensorTypes& declared, ValueSpan result_shapes) {
    const std::string_view name = expansion.name.empty() ? source.name : expansion.name;
    const Values operands = TensorsOf(source.operands);
    if (expansion.arity != kVariadic && operands.size() != expansion.arity) {
      return InvalidArgument("{} takes {} operands, but has {}", name, expansion.arity,
                             operands.size());
    }
    NodeParts inner{Op::kCall};
    if (const auto callee = CalleeOf(source)) {
      inner.regions.push_back(translation_.functions.at(*callee));
    }
    JITC_RETURN_IF_ERROR(AddRegions(source, inner, /*may_capture=*/true));
    if (inner.regions.size() != (expansion.has_region ? 1 : 0)) {
      return InvalidArgument("{} takes {} region or function", name,
                             expansion.has_region ? "one" : "no");
    }
    return expansion.expand(
        b, {.name = name,
            .op = expansion.op,
            .operands = operands,
            .attrs = AttributesOf(source),
            .results = declared,
            .result = declared.empty() ? none_ : *declared.back(),
            .result_bounds = declared.empty()
                                 ? DimSpan()
                                 : TypesOf(source.first_result, source.result_count).back()->bounds,
            .region = expansion.has_region ? inner.regions[0] : nullptr,
            .captures = inner.operands,
            .result_shape = result_shapes.empty() ? Value() : result_shapes.back(),
            .devices = translation_.devices});
  }

  absl::StatusOr<Values> Results(Builder& b, MlirOp& source, const KnownOp& known,
                                 const TensorTypes& declared) {
    const TensorType& result = declared.empty() ? none_ : *declared.back();
    JITC_RETURN_IF_ERROR(CheckResultAccuracy(source.name, result.dtype, source.attrs));
    ValueIds result_shapes;
    if (source.name == "stablehlo.custom_call" && known.kind != KnownOp::kHostCall) {
      JITC_ASSIGN_OR_RETURN(result_shapes, TakeResultShapes(source));
    }
    switch (known.kind) {
      case KnownOp::kGraphOp:
        return GraphOp(b, source, known.op, result);
      case KnownOp::kExpanded:
        return Expand(b, source, known.expansion, declared, TensorsOf(result_shapes));
      case KnownOp::kGetTupleElement:
        return TupleElement(source);
      case KnownOp::kComposite:
        return Composite(b, source, result);
      case KnownOp::kHostCall:
        return AddHostCall(b, source, TensorsOf(source.operands), declared);
      case KnownOp::kNothing:
        return Values();
      case KnownOp::kShardingHint:
        if (const Values x = TensorsOf(source.operands); x.size() == 1) {
          return Values{WithShardingHint(b, translation_.devices, x[0], source.attrs)};
        }
        break;
      case KnownOp::kSameNumbers:
      case KnownOp::kSameTensors:
        break;
    }
    return TensorsOf(source.operands);
  }

  absl::StatusOr<Values> QuantizedResults(Builder& b, MlirOp& source, const KnownOp& known,
                                          TensorTypes declared) {
    const auto types = TypesOf(source.first_result, source.result_count);
    if (!ComputesWithNumbers(source, known)) {
      JITC_RETURN_IF_ERROR(CheckKeepsQuantization(source, known, types));
      JITC_ASSIGN_OR_RETURN(Values stored, Results(b, source, known, declared));
      // A constant's integers have no sign of their own.
      if (known.op == Op::kConstant && b.ok() && !declared.empty() &&
          stored[0].dtype() != declared[0]->dtype)
        stored[0] = b.Bitcast(stored[0], declared[0]->dtype);
      return stored;
    }
    if (declared.size() != types.size())
      return InvalidArgument("{} cannot give a tuple", source.name);
    std::deque<TensorType> expressed;
    for (size_t i = 0; i < types.size(); ++i) {
      if (const Quantization* q = types[i]->quantization)
        declared[i] = &expressed.emplace_back(TensorType{q->expressed, declared[i]->dims});
    }
    // For this op alone, its operands stand for their numbers.
    absl::flat_hash_map<ValueId, Value> stored;
    for (const ValueId id : source.operands) {
      const Quantization* q = function_.value_types[id]->quantization;
      if (q != nullptr && stored.emplace(id, TensorsOf(id)[0]).second)
        TensorsOf(id)[0] = Dequantize(b, stored[id], *q);
    }
    JITC_RETURN_IF_ERROR(b.status());
    JITC_ASSIGN_OR_RETURN(Values results, Results(b, source, known, declared));
    for (const auto& [id, value] : stored) TensorsOf(id)[0] = value;
    if (b.ok()) JITC_RETURN_IF_ERROR(CheckDeclared(source.name, results, declared));
    for (size_t i = 0; i < types.size() && b.ok(); ++i) {
      if (const Quantization* q = types[i]->quantization)
        results[i] = Quantize(b, results[i], *q, types[i]->tensor.dtype);
    }
    return results;
  }

  // Stored integers that are moved or combined must keep their meaning.
  absl::Status CheckKeepsQuantization(const MlirOp& source, const KnownOp& known,
                                      absl::Span<const MlirType* const> results) const {
    const OpInfo& info = Info(known.op);
    const bool moves =
        info.Has(kDataMovement) || (info.region_count == 1 && !info.Has(kControlFlow));
    const size_t count = known.op == Op::kConcatenate || known.op == Op::kPad
                             ? source.operands.size()
                             : results.size();
    for (size_t i = 0; moves && !results.empty() && i < std::min(count, source.operands.size());
         ++i) {
      const Quantization* from = function_.value_types[source.operands[i]]->quantization;
      const Quantization* to = results[std::min(i, results.size() - 1)]->quantization;
      if (from == to ||
          (from != nullptr && to != nullptr && (*from == *to || (from->axis && to->axis))))
        continue;
      return Unimplemented("{} cannot change a quantisation; use uniform_quantize", source.name);
    }
    return absl::OkStatus();
  }

  absl::Status Operation(Builder& b, MlirOp& source) {
    JITC_ASSIGN_OR_RETURN(const KnownOp known, Identify(source));
    JITC_ASSIGN_OR_RETURN(const TensorTypes declared,
                          Flatten(TypesOf(source.first_result, source.result_count)));
    b.set_location(module_.Locate(source.position));
    const auto is_quantized = [&](ValueId id) {
      return function_.value_types[id]->quantization != nullptr;
    };
    const absl::StatusOr<Values> results =
        absl::c_any_of(source.operands, is_quantized) ||
                (source.result_count > 0 && is_quantized(source.first_result))
            ? QuantizedResults(b, source, known, declared)
            : Results(b, source, known, declared);
    if (!results.ok() || !b.ok()) return results.ok() ? b.status() : results.status();
    JITC_RETURN_IF_ERROR(CheckDeclared(source.name, *results, declared));
    absl::c_copy(*results, tensors_.begin() + first_tensor_[source.first_result]);
    if (Info(known.op).Has(kDynamicShape))
      AssertBoundsOf(b, source.first_result, source.result_count);
    return b.status();
  }

  const MlirModule& module_;
  MlirFunction& function_;
  Translation& translation_;
  std::vector<Value> tensors_;
  std::vector<int32_t> first_tensor_;  // By ValueId, and then the end.
  const TensorType none_;
};

}  // namespace

std::optional<std::string_view> CalleeOf(const MlirOp& op) {
  const std::string_view* callee = nullptr;
  if (op.name == "func.call") {
    callee = FindAs<std::string_view>(op.attrs, "callee");
  } else if (op.name == "stablehlo.composite") {
    callee = FindAs<std::string_view>(op.attrs, "decomposition");
  } else if (op.name == "stablehlo.custom_call") {
    const auto* called = FindAs<AttrList>(op.attrs, "called_computations");
    if (called != nullptr && called->size() == 1) callee = called->front().As<std::string_view>();
  }
  if (callee == nullptr) return std::nullopt;
  return *callee;
}

absl::StatusOr<GraphPtr> TranslateFunction(const MlirModule& module, MlirFunction& function,
                                           Translation& translation) {
  return FunctionTranslator(module, function, translation).Translate();
}

}  // namespace jitc::stablehlo
