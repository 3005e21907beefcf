// cuDNN's attention, from its descriptors and the definition.

#include <algorithm>
#include <cmath>
#include <vector>

#include "cudnn/graph_object.hpp"

namespace devsel::sim {
namespace {

using Index = std::int64_t;

/// [batch, heads, length, width]
struct HeadTensor {
  HeadTensor(const GraphObject& operation, cudnnBackendAttributeName_t role)
      : described{operation.linked(role, CUDNN_BACKEND_TENSOR_DESCRIPTOR)} {
    require_good(sizes.size() == 4 && strides.size() == 4);
  }

  /// Finds its memory by its id.
  void bind(const GraphObject& arguments) {
    const std::vector<Index>& ids = arguments.all(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS);
    const std::vector<Index>& pointers = arguments.all(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS);
    const Index id = described.one(CUDNN_ATTR_TENSOR_UNIQUE_ID);
    require_good(ids.size() == pointers.size() && std::ranges::count(ids, id) == 1);

    const Index address = pointers.begin()[std::ranges::find(ids, id) - ids.begin()];
    if (address % described.one(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT) != 0)
      diagnose("misaligned address: cuDNN's tensor ", id);
    elements.data = pointer_to(static_cast<Address>(address));
  }

  Index at(Index batch, Index head, Index row, Index column) const {
    return (batch * strides[0]) + (head * strides[1]) + (row * strides[2]) + (column * strides[3]);
  }
  Index bytes() const { return sizes[0] * sizes[1] * sizes[2] * sizes[3] * elements.size(); }

  GraphObject described;
  std::vector<Index> sizes = described.all(CUDNN_ATTR_TENSOR_DIMENSIONS);
  std::vector<Index> strides = described.all(CUDNN_ATTR_TENSOR_STRIDES);
  Elements elements{
      nullptr, format_of(static_cast<cudnnDataType_t>(described.one(CUDNN_ATTR_TENSOR_DATA_TYPE)))};
};

struct Attention {
  explicit Attention(const GraphObject& operation)
      : q{operation, CUDNN_ATTR_OPERATION_SDPA_FWD_QDESC},
        k{operation, CUDNN_ATTR_OPERATION_SDPA_FWD_KDESC},
        v{operation, CUDNN_ATTR_OPERATION_SDPA_FWD_VDESC},
        out{operation, CUDNN_ATTR_OPERATION_SDPA_FWD_ODESC},
        scale{operation, CUDNN_ATTR_OPERATION_SDPA_FWD_SCALEDESC} {}

  void attend(Accessor& memory, double factor, Index batch, Index head, Index row) const {
    const auto read = [&](const HeadTensor& x, Index position, Index column) {
      return x.elements.read(memory,
                             x.at(batch, head / (q.sizes[1] / x.sizes[1]), position, column));
    };
    std::vector<double> weights;
    for (Index key = 0; key < k.sizes[2]; ++key) {
      double dot = 0;
      for (Index i = 0; i < q.sizes[3]; ++i) dot += read(q, row, i) * read(k, key, i);
      weights.push_back(dot * factor);
    }

    const double peak = std::ranges::max(weights);
    double total = 0;
    for (double& weight : weights) total += weight = std::exp(weight - peak);
    for (Index i = 0; i < v.sizes[3]; ++i) {
      double sum = 0;
      for (Index key = 0; key < k.sizes[2]; ++key) sum += weights.begin()[key] * read(v, key, i);
      out.elements.write(memory, out.at(batch, head, row, i), sum / total);
    }
  }

  HeadTensor q, k, v, out, scale;
};

}  // namespace

void check_attention(const GraphObject& operation) {
  const auto [q, k, v, out, scale] = Attention{operation};
  require_good(k.sizes[0] == q.sizes[0] && v.sizes[0] == q.sizes[0] &&
               q.sizes[1] % k.sizes[1] == 0 && q.sizes[1] % v.sizes[1] == 0);
  require_good(k.sizes[3] == q.sizes[3] && v.sizes[2] == k.sizes[2] &&
               out.sizes == std::vector{q.sizes[0], q.sizes[1], q.sizes[2], v.sizes[3]});
  require_good(scale.bytes() == sizeof(float) &&
               scale.described.one(CUDNN_ATTR_TENSOR_IS_BY_VALUE) != 0);
}

bool has_attention_engine(const GraphObject& operation) {
  const Attention all{operation};
  const auto suits = [&](const HeadTensor& x) {
    return x.elements.size() == 2 && x.elements.format == all.q.elements.format &&
           x.sizes[3] % 8 == 0 && x.strides[3] == 1;
  };
  return machine().settings.compute_capability >= 80 && suits(all.q) && suits(all.k) &&
         suits(all.v) && suits(all.out);
}

void enqueue_attention(cudnnHandle_t handle, const GraphObject& operation,
                       const GraphObject& arguments) {
  Attention all{operation};
  for (HeadTensor* each : {&all.q, &all.k, &all.v, &all.out, &all.scale}) each->bind(arguments);
  const double factor = *static_cast<const float*>(all.scale.elements.data);
  const void* workspace =
      pointer_to(static_cast<Address>(arguments.one(CUDNN_ATTR_VARIANT_PACK_WORKSPACE)));

  enqueue_cudnn("cuDNN's attention", handle,
                all.q.bytes() + all.k.bytes() + all.v.bytes() + all.out.bytes(),
                [=](Accessor& memory) {
                  use_workspace(memory, workspace, attention_workspace_bytes);
                  const std::vector<Index>& sizes = all.q.sizes;
                  for (Index i = 0; i < sizes[0] * sizes[1] * sizes[2]; ++i)
                    all.attend(memory, factor, i / sizes[2] / sizes[1], i / sizes[2] % sizes[1],
                               i % sizes[2]);
                });
}

}  // namespace devsel::sim
