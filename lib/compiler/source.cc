#include "compiler/source.h"

#include "absl/container/flat_hash_set.h"

#include "passes/rewriter.h"

namespace jitc {

std::vector<SharedBlob> LargeBlobsOf(const Graph& graph) {
  std::vector<SharedBlob> blobs;
  absl::flat_hash_set<const Blob*> seen;
  AnyNode(graph, [&](const Node& node) {
    if (node.op != Op::kConstant) return false;
    const SharedBlob& blob = node.attrs.literal().blob();
    if (blob->is_large() && seen.insert(blob.get()).second) blobs.push_back(blob);
    return false;
  });
  return blobs;
}

absl::Status BindCallsOf(const Graph& graph, BoundCalls& calls) {
  absl::Status status;
  AnyNode(graph, [&](const Node& node) {
    if (node.op != Op::kCustomCall) return false;
    status = calls.Bind(node.attrs.Text(Attr::kTarget), node.attrs.Text(Attr::kConfig));
    if (!status.ok()) status = WithLocation(status, node.location);
    return !status.ok();
  });
  return status;
}

}  // namespace jitc
