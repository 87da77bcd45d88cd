// The listing of a kernel.

#include <cmath>
#include <iterator>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_join.h"
#include "fmt/format.h"

#include "kernel/kernel.h"

namespace jitc {
namespace {

class Printer {
 public:
  std::string Print(const Kernel& kernel) {
    for (size_t i = 0; i < kernel.buffers.size(); ++i) {
      const KernelBuffer& buffer = kernel.buffers[i];
      if (buffer.is_scalar) {
        Line("size n{}", i);
        continue;
      }
      Line("{} b{}: {}[{}] align {}{}{}",
           buffer.local     ? "local"
           : buffer.written ? "out"
                            : "in",
           i, Name(buffer.dtype), buffer.size, buffer.alignment, buffer.aliased ? " aliased" : "",
           buffer.is_partial() ? fmt::format(" partial in runs of {}", buffer.granule) : "");
    }
    std::visit([&](const auto& form) { Print(form); }, kernel.form);
    return std::move(text_);
  }

 private:
  template <typename... Args>
  void Line(fmt::format_string<Args...> format, Args&&... args) {
    text_.append(2 * depth_, ' ');
    fmt::format_to(std::back_inserter(text_), format, std::forward<Args>(args)...);
    text_ += '\n';
  }

  std::string List(const DimList& dims) {
    return absl::StrJoin(dims, ", ", [&](std::string* out, const Dim& dim) {
      *out += fmt::format("i{} < {}", dim.slot, dim.extent);
      if (dim.limit != nullptr) *out += " and " + Use(dim.limit);
    });
  }

  std::string List(ExprSpan exprs) {
    return absl::StrJoin(exprs, ", ", [&](std::string* out, const Expr* e) { *out += Use(e); });
  }

  std::string Sum(const Expr& affine) {
    std::string text;
    for (size_t i = 0; i < affine.operands.size(); ++i) {
      if (i > 0) text += " + ";
      if (affine.ints[i] != 1) text += fmt::format("{}*", affine.ints[i]);
      text += Use(affine.operands[i]);
    }
    if (text.empty()) return fmt::to_string(affine.ints.back());
    return affine.ints.back() == 0 ? text : fmt::format("{} + {}", text, affine.ints.back());
  }

  // How `expr` is referred to. Its definition is printed first, if it needs one and has none yet.
  std::string Use(const Expr* expr) {
    switch (expr->kind) {
      case ExprKind::kVar:
        return fmt::format("i{}", expr->slot());
      case ExprKind::kAffine:
        return Sum(*expr);
      case ExprKind::kSymbol:
        return fmt::format("s{}:{}", expr->number(), Name(expr->dtype));
      case ExprKind::kConstant:
        if (const auto value = ConstantFloat(expr); value && !std::isnan(*value)) {
          return fmt::format("{}:{}", *value, Name(expr->dtype));
        }
        return fmt::format("{:#x}:{}", static_cast<uint64_t>(expr->ints[0]), Name(expr->dtype));
      default:
        break;
    }
    if (!names_.contains(expr)) {
      const std::string definition = Define(*expr);
      names_[expr] = next_name_++;
      Line("v{} = {}", names_[expr], definition);
    }
    return fmt::format("v{}", names_[expr]);
  }

  std::string Define(const Expr& expr) {
    if (expr.kind == ExprKind::kLoad && expr.guard() != nullptr) {
      const std::string guard = Use(expr.guard());
      return fmt::format("b{}[{}] if {}", expr.buffer(), Use(expr.operands[0]), guard);
    }
    const std::string operands = List(expr.operands);
    const auto& ints = expr.ints;
    switch (expr.kind) {
      case ExprKind::kFloorDiv:
        return fmt::format("({}) / {}", operands, ints[0]);
      case ExprKind::kMod:
        return fmt::format("({}) % {}", operands, ints[0]);
      case ExprKind::kClamp:
        return fmt::format("{}{} clamped to [{}, {}]", ints[2] != 0 ? "size " : "", operands,
                           ints[0], ints[1]);
      case ExprKind::kScalar:
        return fmt::format("n{} from {} to {}", ints[0], ints[1], ints[2]);
      case ExprKind::kProduct:
        return fmt::format("product of {}", operands);
      case ExprKind::kInRange:
        return fmt::format("{} in [{}, {}]", operands, ints[0], ints[1]);
      case ExprKind::kLoad:
        return fmt::format("b{}[{}]", expr.buffer(), operands);
      default:
        return fmt::format("{}{}{}({}):{}", expr.kind == ExprKind::kRare ? "rarely " : "",
                           Name(expr.op), ints.empty() ? "" : "." + absl::StrJoin(ints, "."),
                           operands, Name(expr.dtype));
    }
  }

  void Print(std::string_view title, const ScalarFunction& function) {
    auto outer_names = std::exchange(names_, {});
    Line("{}", title);
    ++depth_;
    Line("return {}", List(function.results));
    --depth_;
    names_ = std::move(outer_names);
  }

  void Print(std::string_view verb, const Reduction& reduction) {
    const std::string inits = List(reduction.inits);
    const std::string inputs = List(reduction.inputs);
    Print(fmt::format("{} = {} {} from {}{}{}", List(reduction.results), verb, inputs, inits,
                      reduction.may_fuse_product ? " unrounded" : "",
                      reduction.keeps_order ? " in order" : ""),
          reduction.combiner);
    if (!reduction.in_order.results.empty()) Print("or, in order", reduction.in_order);
  }

  void Print(const std::vector<Store>& stores) {
    for (const Store& store : stores) {
      const std::string value = Use(store.value);
      const std::string guard = store.guard != nullptr ? " if " + Use(store.guard) : "";
      Line("b{}[{}] = {}{}{}", store.buffer, Use(store.offset), value, guard,
           store.packs ? " packed" : "");
    }
  }

  void Print(const Loop& loop) {
    Line("loop ({})", List(loop.parallel));
    ++depth_;
    for (const Sweep& sweep : loop.sweeps) {
      names_.clear();
      Line("sweep ({})", List(sweep.dims));
      ++depth_;
      for (const Reduction& scan : sweep.scans) Print("scan", scan);
      for (const Reduction& reduction : sweep.reductions) Print("reduce", reduction);
      Print(sweep.stores);
      --depth_;
    }
  }

  void Print(const Contraction& c) {
    Line("contraction batch ({}) m ({}) n ({}) k ({})", List(c.batch), List(c.m), List(c.n),
         List(c.k));
    ++depth_;
    if (const std::optional<Attention>& a = c.attention; a && a->product != nullptr) {
      Line("{} = sum over ({}) of products of {}", Use(a->product), List(a->depth),
           List(ExprList{a->query, a->key}));
    }
    Line("{} = sum of products of {}{}{}{}{}", Use(c.result), c.attention ? "the softmax of " : "",
         List(ExprList{c.lhs, c.rhs}),
         c.group_size > 1 ? fmt::format(" in groups of {}", c.group_size) : "",
         c.is_rhs_packed ? " packed" : "", c.is_full_precision ? " in full precision" : "");
    Print(c.stores);
  }

  void Print(const Scatter& scatter) {
    Line("scatter ({}) serial ({})", List(scatter.parallel), List(scatter.serial));
    ++depth_;
    const std::string guard = Use(scatter.guard);
    const std::string updates = List(scatter.updates);
    Print(fmt::format("if {}: update b{}[{}] with {}", guard, absl::StrJoin(scatter.targets, ", b"),
                      Use(scatter.offset), updates),
          scatter.combiner);
  }

  void Print(const Sort& sort) {
    Line("sort ({}) along ({}) keep {}", List(sort.parallel), List(DimList{sort.along}), sort.keep);
    ++depth_;
    if (!sort.keys_and_records.empty())
      Line("keys and records in b{}", absl::StrJoin(sort.keys_and_records, ", b"));
    if (sort.guard != nullptr) Line("store if {}", Use(sort.guard));
    const std::string inputs = List(sort.inputs);
    Print(fmt::format("b{}[{}] = {} ordered by", absl::StrJoin(sort.outputs, ", b"),
                      Use(sort.offset), inputs),
          sort.less);
  }

  std::string text_;
  int depth_ = 0;
  int next_name_ = 0;
  absl::flat_hash_map<const Expr*, int> names_;
};

}  // namespace

std::string ToString(const Kernel& kernel) { return Printer().Print(kernel); }

}  // namespace jitc
