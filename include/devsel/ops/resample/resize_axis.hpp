#pragma once

#include <algorithm>
#include <cstdint>

#include <devsel/ops/resample/cpu.hpp>
#include <devsel/ops/resample/taps.hpp>
#include <devsel/tensor/gradient.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel::detail {

/// The taps of an axis as the Resample kernel takes them. The transposed table leads from the
/// outputs back to the inputs, and so gives the gradient.
template <class T>
struct TapTable {
  Tensor<std::int64_t> indices;  ///< The sources, and then the starts.
  Tensor<T> weights;

  TapTable(const char* op, const ResizedAxis& axis, bool is_transposed, Device device) {
    const auto taps = TapList<T>::of(axis);
    const auto count = static_cast<std::int64_t>(taps.size());
    const std::int64_t targets = is_transposed ? axis.inputs : axis.outputs;
    const auto host_indices = allocate<std::int64_t>(op, {count + targets + 1}, Device{});
    const auto host_weights = allocate<T>(op, {count}, Device{});
    std::int64_t* sources = host_indices.data_ptr();
    std::int64_t* starts = sources + count;
    T* values = host_weights.data_ptr();

    // A counting sort. Each start is first its target's end, and moves back as the taps are placed.
    std::fill_n(starts, targets + 1, 0);
    for (const auto& tap : taps) ++starts[is_transposed ? tap.input : tap.output];
    for (std::int64_t i = 0; i < targets; ++i) starts[i + 1] += starts[i];
    for (auto tap = taps.rbegin(); tap != taps.rend(); ++tap) {
      const std::int64_t place = --starts[is_transposed ? tap->input : tap->output];
      sources[place] = is_transposed ? tap->output : tap->input;
      values[place] = static_cast<T>(tap->weight);
    }

    indices = host_indices.to(device, non_blocking);
    weights = host_weights.to(device, non_blocking);
  }
};

/// Records no gradient.
template <class T>
Tensor<T> resampled(const char* op, const Tensor<T>& x, const ResizedAxis& axis,
                    bool is_transposed) {
  const std::int64_t outputs = is_transposed ? axis.inputs : axis.outputs;
  Shape shape = x.shape();
  shape[axis.dim] = outputs;
  Tensor<T> out = allocate<T>(op, shape, x.device());
  if (out.numel() == 0 || x.device().is_meta()) return out;

  const Tensor<T> in = as_contiguous(op, x);
  const TapTable<T> table{op, axis, is_transposed, x.device()};
  const std::int64_t taps = table.weights.numel();
  const Grid grid{shape.product(0, axis.dim + 1), shape.product(axis.dim + 1, shape.dim()),
                  divide_up(taps, outputs)};

  Launch launch{op, x.device()};

  launch.run(Resample<T>{grid, launch.write(out), launch.read(in), x.size(axis.dim), outputs,
                         launch.at<const std::int64_t>(table.indices, taps),
                         launch.read(table.indices), launch.read(table.weights)});
  return out;
}

template <class T>
Tensor<T> resize_axis(const char* op, const Tensor<T>& x, const ResizedAxis& axis) {
  Tensor<T> out = resampled(op, x, axis, /*is_transposed=*/false);
  const auto for_x = [op, axis](const Tensor<T>& grad) {
    return resampled(op, grad, axis, /*is_transposed=*/true);
  };
  record(op, out, wrt(x, for_x));
  return out;
}

}  // namespace devsel::detail
