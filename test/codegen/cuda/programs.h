// Memory-bound programs, at sizes that fill a GPU.
#pragma once

#include <string>
#include <vector>

#include "graph/array_ops.h"
#include "test/support/regions.h"
#include "test/support/testing.h"

namespace jitc {

struct NamedGraph {
  std::string name;
  GraphPtr graph;  // Its first parameter is the big array.
};

inline std::vector<NamedGraph> MemoryBoundPrograms() {
  const auto saxpy = [](int64_t size) {
    return MakeGraph({F32({size}), F32({size}), F32()}, [](Builder& b, const Values& x) {
      return Values{b.Apply(Op::kAdd, {Elementwise(b, Op::kMultiply, {x[2], x[0]}), x[1]})};
    });
  };
  const auto of_one = [](const Dims& dims, Value (*function)(Builder&, Value)) {
    return MakeGraph({F32(dims)},
                     [&](Builder& b, const Values& x) { return Values{function(b, x[0])}; });
  };
  const GraphPtr layer_norm =
      MakeGraph({F32({2048, 768}), F32({768}), F32({768})}, [](Builder& b, const Values& x) {
        return Values{LayerNorm(b, x[0], {1}, x[1], x[2], 1e-5)};
      });
  return {{"small saxpy", saxpy(1 << 16)},
          {"saxpy", saxpy(1 << 24)},
          {"softmax", of_one({2048, 1024}, [](Builder& b, Value x) { return Softmax(b, x, 1); })},
          {"layer norm", layer_norm},
          {"column sum",
           of_one({8192, 1000}, [](Builder& b, Value x) { return ReduceSum(b, x, {0}); })},
          {"full sum", of_one({1 << 22}, [](Builder& b, Value x) { return ReduceSum(b, x, {0}); })},
          {"transpose",
           of_one({2048, 2048}, [](Builder& b, Value x) { return b.Transpose(x, {1, 0}); })},
          {"concatenate", of_one({1024, 1024}, [](Builder& b, Value x) {
             return b.Concatenate(
                 {b.Slice(x, {0, 512}, {1024, 1024}), b.Slice(x, {0, 0}, {1024, 512})}, 1);
           })}};
}

}  // namespace jitc
