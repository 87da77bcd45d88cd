#include "formats/onnx/op_table.h"

#include <algorithm>

namespace jitc::onnx {

std::vector<const OpRow*> AllOps() {
  std::vector<const OpRow*> all;
  for (const OpRows rows :
       {ActivationOps(), AttentionOps(), ControlOps(), ElementwiseOps(), IndexingOps(), LayoutOps(),
        NormalizationOps(), ProductOps(), QuantizationOps(), RecurrentOps(), ReductionOps(),
        ResizeOps(), SamplingOps(), SelectionOps(), SignalOps(), SourceOps(), WindowOps()}) {
    for (const OpRow& row : rows) all.push_back(&row);
  }
  std::ranges::sort(all, {}, &OpRow::name);
  return all;
}

}  // namespace jitc::onnx
