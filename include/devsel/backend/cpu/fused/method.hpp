#pragma once

#include <algorithm>
#include <cstdint>

#include <devsel/backend/cpu/fused/direct.hpp>
#include <devsel/backend/cpu/fused/per_channel.hpp>
#include <devsel/backend/cpu/fused/winograd.hpp>

namespace devsel::detail::cpu {

/// One way to run a Layer.
struct LayerMethod {
  const char* name;
  std::int64_t (*packed_size)(const Layer&);
  void (*pack)(const Layer&, const Filters&, float* packed);
  void (*run)(const Layer&, Chain);

  template <class Method>
  static LayerMethod of(const char* name) {
    return {name, &Method::packed_size, &Method::pack, &Method::run};
  }
};

/// A rough time in cycles. Weights come from memory, which overlaps with the arithmetic.
inline double product_cycles(std::int64_t rows, std::int64_t weights) {
  constexpr double weights_per_cycle = 1;
  const auto products_per_cycle = static_cast<double>(2 * panel_kernels().lanes);
  return static_cast<double>(weights) *
         std::max(static_cast<double>(rows) / products_per_cycle, 1 / weights_per_cycle);
}

template <int M>
double winograd_cycles(const Layer& layer) {
  using Method = WinogradLayer<M>;
  constexpr std::int64_t cycles_per_vector = 5;
  const std::int64_t squares = Method::squares(layer);
  const std::int64_t vectors = squares * Method::points *
                               divide_up(layer.in.channels + layer.filters, panel_kernels().lanes);
  return product_cycles(squares, Method::packed_size(layer)) +
         static_cast<double>(vectors * cycles_per_vector);
}

/// The fastest for a convolution whose weights are finite. It does not depend on the threads.
inline LayerMethod method_for(const Layer& layer) {
  if (layer.groups > 1 && layer.groups == layer.filters && layer.groups == layer.in.channels)
    return LayerMethod::of<PerChannelLayer<WindowRule::weighted_sum>>("depthwise");

  if (WinogradLayer<2>::suits(layer)) {
    const double direct =
        product_cycles(layer.in.count * layer.windows.outputs(), DirectLayer::packed_size(layer));
    const double small = winograd_cycles<2>(layer);
    if (winograd_cycles<4>(layer) < std::min(small, direct))
      return LayerMethod::of<WinogradLayer<4>>("Winograd 4x4");
    if (small < direct) return LayerMethod::of<WinogradLayer<2>>("Winograd 2x2");
  }
  return LayerMethod::of<DirectLayer>("packed");
}

}  // namespace devsel::detail::cpu
