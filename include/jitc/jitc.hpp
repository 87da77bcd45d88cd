/// The C API for C++17: handles that release themselves, errors as exceptions, and operators.
/// Everything is inline, and means what the C function of the same name does.
///
///     jitc::Graph graph;
///     const jitc::Value x = graph.Parameter("x", JITC_F32, {3});
///     graph.Finish({2 * jitc::Exp(x) + 1});
///     const jitc::Device cpu(jitc::Context(), "cpu");
///     jitc::Executable(graph, cpu).Launch({in}, {out});
#ifndef JITC_JITC_HPP_
#define JITC_JITC_HPP_

#include "jitc/cpp/collectives.hpp"
#include "jitc/cpp/context.hpp"
#include "jitc/cpp/executable.hpp"
#include "jitc/cpp/function.hpp"
#include "jitc/cpp/graph.hpp"
#include "jitc/cpp/handle.hpp"
#include "jitc/cpp/linear_algebra.hpp"
#include "jitc/cpp/operators.hpp"
#include "jitc/cpp/ops.hpp"
#include "jitc/cpp/random.hpp"
#include "jitc/cpp/size_ops.hpp"
#include "jitc/cpp/transform.hpp"
#include "jitc/cpp/view.hpp"

#endif  // JITC_JITC_HPP_
