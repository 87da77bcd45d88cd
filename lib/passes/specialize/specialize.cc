// The whole program: how its parameters and results lie in the caller's memory.
#include "passes/specialize/specialize.h"

#include <cstddef>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "fmt/format.h"

#include "graph/extents.h"
#include "passes/effects.h"
#include "passes/specialize/specializer.h"
#include "support/status.h"

namespace jitc {
namespace {

absl::Status CheckArguments(const Graph& graph, absl::Span<const TensorType> types,
                            const Variation& variation) {
  const Values& parameters = graph.parameters();
  if (types.size() != parameters.size()) {
    return InvalidArgument("the number of arguments must be {}, but is {}", parameters.size(),
                           types.size());
  }
  for (size_t i = 0; i < types.size(); ++i) {
    const bool is_known = types[i].is_static() || !variation.dims.empty();
    if (is_known && Compatible(types[i], parameters[i].type())) continue;
    const std::string& name = graph.parameter_name(i);
    return InvalidArgument("argument {}{} is a {}, but must be a {}{}", i,
                           name.empty() ? "" : fmt::format(" ({})", name), ToString(types[i]),
                           ToString(parameters[i].type()),
                           is_known ? "" : " with every dimension known");
  }
  return absl::OkStatus();
}

std::vector<Range> GivenRanges(const Variation& variation) {
  std::vector<Range> ranges = variation.dims;
  for (const auto& [array, pattern] : variation.strides) {
    ranges.insert(ranges.end(), 2, {0, kMaxSpan});
    ranges.insert(ranges.end(), absl::c_count(pattern, kAnyStride), {-kMaxSpan, kMaxSpan});
  }
  return ranges;
}

// Whether a dense array lies as the start of one at its capacity would.
bool IsLeading(const Shape& shape) {
  const auto first = absl::c_find_if(shape, [](const Size& size) { return size != 1; });
  return first == shape.end() ||
         std::all_of(first + 1, shape.end(), std::mem_fn(&Size::is_constant));
}

class ProgramSpecializer {
 public:
  ProgramSpecializer(const Graph& graph, const Variation& variation, SizeAlgebra& algebra)
      : graph_(graph),
        variation_(variation),
        algebra_(algebra),
        specializer_(graph, algebra),
        p_(specializer_.padded()),
        b_(p_.builder()) {}

  absl::StatusOr<Specialized> Run(absl::Span<const TensorType> types) {
    std::vector<Shape> shapes;
    for (const TensorType& type : types) {
      Shape& shape = shapes.emplace_back();
      for (const int64_t size : type.dims)
        shape.push_back(size == kUnknownDim ? NextGiven() : size);
    }
    Values arguments;
    for (size_t i = 0; i < types.size(); ++i) {
      arguments.push_back(AddParameter(i, types[i].dtype, shapes[i]));
    }
    Values results = specializer_.Inline(graph_, arguments);
    for (Value& result : results) result = AddResult(result);
    if (!decided_.empty())
      results.push_back(AddResult(b_.Concatenate(std::exchange(decided_, {}), 0)));
    JITC_ASSIGN_OR_RETURN(out_.graph, b_.Finish(results));
    const ShapeProgram& program = algebra_.program();
    out_.shapes.ranges = program.ranges;
    out_.shapes.derivations = program.derivations;
    out_.shapes.requirements = program.requirements;
    return std::move(out_);
  }

 private:
  Size NextGiven() { return algebra_.Given(next_given_++); }

  // Notes the bytes of the next array. Returns the sizes of a view, unless it needs none.
  std::optional<Shape> Place(DType dtype, const Shape& shape) {
    const auto pattern = variation_.strides.find(out_.shapes.bytes.size());
    const bool is_dense = pattern == variation_.strides.end();
    Shape bounds;
    for (const Size& size : shape) bounds.push_back(p_.BoundOf(size));
    out_.shapes.bytes.push_back(
        AmountOf(is_dense ? p_.Product(bounds) * SizeOf(dtype) : NextGiven()));
    if (is_dense && IsLeading(shape)) return std::nullopt;

    const Size origin = is_dense ? 0 : NextGiven();
    const Dims kinds = is_dense ? Dims(shape.size(), kDenseStride) : pattern->second;
    Shape strides;
    for (const int64_t kind : kinds) strides.push_back(kind == kAnyStride ? NextGiven() : kind);
    for (size_t axis = shape.size(); axis-- > 0;) {
      if (kinds[axis] != kDenseStride) continue;
      strides[axis] = axis + 1 == shape.size() ? 1 : p_.Product(strides[axis + 1], shape[axis + 1]);
    }
    if (Product(CapacityOf(shape)) == 0) return std::nullopt;
    const int64_t parts = IsComplex(dtype) ? 2 : 1;
    Shape sizes = shape;
    if (parts > 1) sizes.push_back(parts);
    for (const Size& stride : strides) sizes.push_back(stride * parts);
    if (parts > 1) sizes.push_back(1);
    sizes.push_back(origin * parts);
    return sizes;
  }

  Value AddParameter(size_t index, DType dtype, const Shape& shape) {
    p_.set_subject("a parameter");
    for (const Size& size : shape) p_.RequireDimension(size);
    TensorType type = out_.parameters.emplace_back(TensorType{dtype, CapacityOf(shape)});
    const std::optional<Shape> view = Place(dtype, shape);
    if (!view) return p_.Label(specializer_.AddParameter(graph_, index, type), shape);
    if (IsComplex(dtype)) type.dims.push_back(2);
    type.dtype = RealType(dtype);
    Value x =
        AddWithSizes(b_, Op::kReadView, {specializer_.AddParameter(graph_, index, type)}, *view);
    if (IsComplex(dtype) && b_.ok()) {
      const auto part = [&](int64_t i) {
        return b_.Reshape(SliceAlong(b_, x, type.rank() - 1, {i}, {1}), CapacityOf(shape));
      };
      x = b_.Apply(Op::kComplex, {part(0), part(1)});
    }
    return p_.Label(x, shape);
  }

  Value AddResult(Value x) {
    if (!b_.ok()) return {};
    const Shape shape = p_.ShapeOf(x);
    out_.results.push_back(x.type());
    for (const Size& size : shape) {
      if (size.depends_on_data()) {
        out_.shapes.decided_dims.push_back(static_cast<int32_t>(out_.shapes.result_dims.size()));
        decided_.push_back(b_.Reshape(p_.ValueOf(size), {1}));
      }
      out_.shapes.result_dims.push_back(AmountOf(p_.BoundOf(size)));
    }
    const std::optional<Shape> view = Place(x.dtype(), shape);
    if (!view) return p_.Trimmed(x);
    if (IsComplex(x.dtype())) {
      Dims dims = x.dims();
      dims.push_back(1);
      x = b_.Concatenate(
          {b_.Reshape(b_.Apply(Op::kReal, {x}), dims), b_.Reshape(b_.Apply(Op::kImag, {x}), dims)},
          x.rank());
    }
    return AddWithSizes(b_, Op::kWriteView, {x}, *view);
  }

  const Graph& graph_;
  const Variation& variation_;
  SizeAlgebra& algebra_;
  Specializer specializer_;
  PaddedBuilder& p_;
  Builder& b_;
  Specialized out_;
  int32_t next_given_ = 0;
  Values decided_;
};

}  // namespace

absl::StatusOr<Specialized> Specialize(const GraphPtr& source,
                                       absl::Span<const TensorType> parameters,
                                       const Variation& variation, std::vector<int32_t>* to_fix) {
  JITC_RETURN_IF_ERROR(CheckArguments(*source, parameters, variation));
  JITC_ASSIGN_OR_RETURN(const GraphPtr graph, ChainEffects(source));
  if (graph->expanded_size() > kMaxInlinedSize) {
    return ResourceExhausted("with its calls inlined, the graph is past the limit of {} ops",
                             kMaxInlinedSize);
  }
  if (variation.empty() && !NeedsSpecializing(*graph)) {
    Specialized same = {graph, graph->parameter_types(), graph->result_types()};
    for (const TensorType& type : same.parameters) same.shapes.bytes.push_back({type.byte_size()});
    for (const TensorType& type : same.results) {
      same.shapes.bytes.push_back({type.byte_size()});
      for (const int64_t size : type.dims) same.shapes.result_dims.push_back({size});
    }
    return same;
  }
  SizeAlgebra algebra(GivenRanges(variation));
  absl::StatusOr<Specialized> specialized;
  do {
    specialized = ProgramSpecializer(*graph, variation, algebra).Run(parameters);
  } while (algebra.Restart());
  if (algebra.to_fix().empty()) return specialized;
  for (const int32_t scalar : algebra.to_fix()) {
    if (to_fix != nullptr && scalar < variation.dims.size()) to_fix->push_back(scalar);
  }
  if (!specialized.ok()) return specialized;
  return ResourceExhausted("arithmetic on sizes could overflow");
}

}  // namespace jitc
