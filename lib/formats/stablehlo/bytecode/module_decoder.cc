#include "formats/stablehlo/bytecode/module_decoder.h"

#include <optional>
#include <utility>
#include <vector>

#include "formats/stablehlo/bytecode/entry_decoder.h"
#include "formats/stablehlo/bytecode/vhlo.h"
#include "formats/stablehlo/reader.h"
#include "support/memory_reserve.h"

namespace jitc::stablehlo::bytecode {
namespace {

constexpr ValueId kUndefined = -1;

// The values that operands can name. A region reserves places for its own after those of the
// regions around it, unless it is isolated from them: then it starts a scope of its own.
using Scope = std::vector<ValueId>;

// The places of one region that are still free.
struct Places {
  size_t next;
  size_t end;
};

// A StoredOp whose name the module keeps.
struct Known {
  std::string_view name;
  std::optional<Properties> properties;
};

// The sizes of an op's two groups of operands or results: either both, or those that are not 0,
// each with its place in the low bits.
Dims SegmentSizes(Cursor& in) {
  Dims sizes(2);
  const auto [count, is_sparse] = in.WithFlag();
  const uint64_t place_bits = is_sparse && count > 0 ? in.Unsigned() : 0;
  if (count > sizes.size() || place_bits > 1) in.Fail("an op has too many groups of values");
  for (size_t i = 0; i < count && in.ok(); ++i) {
    const uint64_t bits = in.Unsigned();
    sizes[is_sparse ? bits & place_bits : i] = static_cast<int32_t>(bits >> place_bits);
  }
  return sizes;
}

class ModuleDecoder {
 public:
  ModuleDecoder(Container& container, MlirModule& module)
      : container_(container),
        module_(module),
        entries_(container, module),
        ops_(container.op_names.size()) {}

  void Decode(Cursor in) {
    Scope scope;
    const MlirRegion top = Block(in, scope, {0, 0});
    in.ExpectEnd("the module");
    ReadDeclarations(in, top);
  }

 private:
  // Functions have been moved to the module by now.
  void ReadDeclarations(Cursor& in, const MlirRegion& region) {
    for (const MlirOp& op : region.ops) {
      if (op.name == "builtin.module") {
        module_.attrs.insert(module_.attrs.end(), op.attrs.begin(), op.attrs.end());
        for (const MlirRegion& body : op.regions) ReadDeclarations(in, body);
      } else if (op.name == "sdy.mesh") {
        module_.DeclareMesh(op);
      } else if (op.name != "func.func") {
        in.Fail(Unimplemented("the op {} cannot stand outside a function", op.name));
      }
    }
  }

  const Known* Kind(Cursor& in) {
    const uint64_t index = in.Unsigned();
    const OpName* name = in.Pick(container_.op_names, index, "op name");
    if (name == nullptr) return nullptr;
    if (name->dialect == "func" || name->dialect == "stablehlo" || name->dialect == "mhlo") {
      in.Fail(
          Unimplemented("it has the op {}.{}, so it is not a portable artifact; export it with "
                        "jax.export or serialize_portable_artifact",
                        name->dialect, name->name));
    }
    if (!ops_[index] && in.Charge(name->dialect.size() + name->name.size())) {
      if (std::optional<StoredOp> op = DescribeOp(name->dialect, name->name)) {
        ops_[index] = {module_.Keep(op->text_name), std::move(op->properties)};
      } else {
        in.Fail(TooNew(*name));
      }
    }
    return in.ok() ? &*ops_[index] : nullptr;
  }

  absl::Status TooNew(OpName op) const {
    return Unimplemented(
        "{0}.{1} is not supported: jitc knows the ops of StableHLO up to {2}, and this file is "
        "from {3:.40}. Update jitc, or export for the older version with jaxlib's "
        "stablehlo.serialize_portable_artifact(module, \"{2}\", allow_other_dialects=True)",
        op.dialect, op.name, kNewestRelease, container_.producer);
  }

  // Lists the entries of `attr` among the op's attributes.
  static void AddEntries(Cursor& in, const MlirAttr& attr, MlirOp& op) {
    const auto* dictionary = attr.As<AttrDictionary>();
    if (dictionary == nullptr) return in.Fail("the attributes of {} are no dictionary", op.name);
    for (const NamedAttr& entry : *dictionary) {
      if (!in.Charge(sizeof(entry) + CopiedBytes(entry.attr))) return;
      op.attrs.push_back(entry);
    }
  }

  void ReadProperties(Cursor& in, const Known& kind, MlirOp& op) {
    const Cursor* found = in.Pick(container_.properties, in.Unsigned(), "set of properties");
    if (found == nullptr || !kind.properties) return;
    Cursor values = *found;
    if (kind.properties->empty() && values.remaining() > 0) {
      in.Fail(Unimplemented("jitc reads the attributes of {} only from text", op.name));
    }
    for (const Property& property : *kind.properties) ReadProperty(values, property, op);
    values.ExpectEnd(op.name);
  }

  void ReadProperty(Cursor& in, Property property, MlirOp& op) {
    if (property.kind == Property::kSegmentSizes) {
      return op.attrs.push_back({property.name, {SegmentSizes(in)}});
    }
    const auto [index, is_present] =
        property.kind == Property::kOptional ? in.WithFlag() : Flagged{in.Unsigned(), true};
    if (!is_present || entries_.IsNone(in, index)) return;
    const MlirAttr attr = entries_.AttributeAt(in, index);
    op.attrs.push_back({property.name, attr});
    if (property.name.ends_with("dimension_numbers")) AddEntries(in, attr, op);
  }

  static ValueId Operand(Cursor& in, Scope& scope) {
    const uint64_t place = in.Unsigned();
    const ValueId* value = in.Pick(scope, place, "value");
    if (value != nullptr && *value == kUndefined) in.Fail("value {} is not defined yet", place);
    return in.ok() ? *value : 0;
  }

  // The order in which `value_count` values are used means nothing to us.
  static void SkipUseListOrders(Cursor& in, size_t value_count) {
    for (size_t lists = value_count > 1 ? in.Count() : 1; lists > 0; --lists) {
      if (value_count > 1) in.Unsigned();
      for (size_t left = in.CheckCount(in.WithFlag().value); left > 0; --left) in.Unsigned();
    }
  }

  void Define(Cursor& in, const MlirType* type, Scope& scope, Places& places) {
    if (places.next == places.end) return in.Fail("a region has more values than it declares");
    scope[places.next++] = static_cast<ValueId>(value_types_.size());
    value_types_.push_back(type);
  }

  MlirOp Operation(Cursor& in, Scope& scope, Places& places) {
    ThrowIfMemoryIsShort();
    const Position here = PositionAt(in.offset());
    const Known* kind = Kind(in);
    if (kind == nullptr) return {};
    const uint8_t parts = in.Byte();
    MlirOp op{kind->name, entries_.Location(in).position.value_or(here)};
    if ((parts & kHasAttributes) != 0) AddEntries(in, entries_.Attribute(in), op);
    if ((parts & kHasProperties) != 0) ReadProperties(in, *kind, op);
    MlirTypes result_types((parts & kHasResults) != 0 ? in.Count() : 0);
    for (const MlirType*& type : result_types) type = entries_.Type(in);
    op.operands.resize((parts & kHasOperands) != 0 ? in.Count() : 0);
    for (ValueId& operand : op.operands) operand = Operand(in, scope);
    if ((parts & kHasSuccessors) != 0) in.Fail("{} branches to another block", op.name);
    if ((parts & kHasUseListOrders) != 0) SkipUseListOrders(in, result_types.size());

    if (op.name == "func.func") {
      Function(in, std::move(op), (parts & kHasRegions) != 0);
      return {kind->name};
    }
    if ((parts & kHasRegions) != 0) ReadRegions(in, scope, op);
    op.first_result = static_cast<ValueId>(value_types_.size());
    op.result_count = static_cast<int32_t>(result_types.size());
    for (const MlirType* type : result_types) Define(in, type, scope, places);
    return op;
  }

  // A function numbers its own values, and sees no others.
  void Function(Cursor& in, MlirOp op, bool has_regions) {
    std::vector<const MlirType*> outer_types = std::exchange(value_types_, {});
    Scope scope;
    if (has_regions) ReadRegions(in, scope, op);
    absl::StatusOr<MlirFunction> function =
        FunctionFromOp(std::move(op), std::exchange(value_types_, std::move(outer_types)));
    in.Fail(function.status());
    if (!in.ok()) return;
    const size_t dictionaries = function->argument_attrs.size() + function->result_attrs.size();
    if (!in.Charge(dictionaries * sizeof(AttrDictionary))) return;
    module_.functions.push_back(*std::move(function));
  }

  void ReadRegions(Cursor& in, Scope& outer, MlirOp& op) {
    if (++depth_ > kMaxTextNesting) in.Fail(NestingTooDeep());
    const auto [count, is_isolated] = in.WithFlag();
    std::optional<Cursor> section;
    if (is_isolated && count > 0 && container_.version >= kRegionSections) {
      section = NestedSection(in, Section::kIr);
    }
    Cursor& regions = section ? *section : in;
    Scope own;
    for (size_t left = regions.CheckCount(count); left > 0 && in.ok(); --left) {
      op.regions.push_back(Region(regions, is_isolated ? own : outer));
    }
    if (section) section->ExpectEnd("the regions");
    --depth_;
  }

  MlirRegion Region(Cursor& in, Scope& scope) {
    const uint64_t block_count = in.Unsigned();
    if (block_count > 1) in.Fail("a region has {} blocks", block_count);
    if (block_count != 1)
      return {PositionAt(in.offset()), static_cast<ValueId>(value_types_.size())};
    const size_t outer_size = scope.size();
    const size_t value_count = in.Count();
    if (!in.Charge(value_count * sizeof(ValueId))) return {};
    scope.resize(outer_size + value_count, kUndefined);
    MlirRegion region = Block(in, scope, {outer_size, scope.size()});
    scope.resize(outer_size);
    return region;
  }

  MlirRegion Block(Cursor& in, Scope& scope, Places places) {
    MlirRegion region{PositionAt(in.offset()), static_cast<ValueId>(value_types_.size())};
    const auto [op_count, has_arguments] = in.WithFlag();
    if (has_arguments) {
      for (size_t left = in.Count(); left > 0 && in.ok(); --left) {
        region.arguments.push_back(Argument(in, scope, places));
      }
      if (container_.version >= kUseListOrders && in.Byte() != 0) {
        SkipUseListOrders(in, region.arguments.size());
      }
    }
    for (size_t left = in.CheckCount(op_count); left > 0 && in.ok(); --left) {
      region.ops.push_back(Operation(in, scope, places));
    }
    return region;
  }

  MlirRegion::Argument Argument(Cursor& in, Scope& scope, Places& places) {
    const Position here = PositionAt(in.offset());
    const auto [type, has_location] = container_.version >= kOptionalArgumentLocations
                                          ? in.WithFlag()
                                          : Flagged{in.Unsigned(), true};
    Define(in, entries_.TypeAt(in, type), scope, places);
    const auto [position, name] = has_location ? entries_.Location(in) : EntryDecoder::Origin();
    in.Charge(name.size());
    return {position.value_or(here), name};
  }

  Container& container_;
  MlirModule& module_;
  EntryDecoder entries_;
  std::vector<std::optional<Known>> ops_;  // By the index of the name.
  std::vector<const MlirType*> value_types_;
  int depth_ = 0;
};

}  // namespace

absl::Status DecodeModule(std::string_view bytes, MlirModule& module) {
  Source source(bytes, module);
  Container container = ReadContainer(source);
  if (source.status.ok()) ModuleDecoder(container, module).Decode(*container.ir);
  return source.status;
}

}  // namespace jitc::stablehlo::bytecode
