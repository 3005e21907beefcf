#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include <devsel/core/instantiate.hpp>
#include <devsel/ops/common/generate.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/factories/kernel.hpp>
#include <devsel/tensor/nested_list.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel {
namespace detail {

template <Storable T>
Tensor<T> filled(const char* op, const Shape& shape, T value, Device device) {
  Tensor<T> out = allocate<T>(op, shape, resolve(device));
  fill(op, *handle_of(out), value);
  return out;
}

/// How many terms `arange` gives.
template <class W>
std::int64_t progression_length(W start, W end, W step) {
  const bool leads_to_end = (step > 0 && end >= start) || (step < 0 && end <= start);
  if (!leads_to_end) {
    fail<ShapeError>("arange: steps of {} do not lead from {} to {}", step, start, end);
  }

  if constexpr (FloatingPoint<W>) {
    const double count = math::ceil((end - start) / step);
    if (count < 0x1p62) return static_cast<std::int64_t>(count);
  } else {
    const std::uint64_t distance = wrapping(std::max(start, end)) - wrapping(std::min(start, end));
    const std::uint64_t stride = step > 0 ? wrapping(step) : -wrapping(step);
    const std::uint64_t count = (distance / stride) + (distance % stride == 0 ? 0 : 1);
    if (count <= INT64_MAX) return static_cast<std::int64_t>(count);
  }
  fail<ShapeError>("arange: steps of {} from {} to {} are too many", step, start, end);
}

template <Number T>
Tensor<T> progression(Wide<T> start, Wide<T> end, Wide<T> step, Device device) {
  const Shape shape{progression_length(start, end, step)};
  return generate<Progression, T>("arange", shape, device, {start, step});
}

}  // namespace detail

template <Storable T>
Tensor<T> from_vector(const std::vector<T>& values, const Shape& shape, Device device) {
  return detail::copy_of_range<T>(values.begin(), values.size(), shape, device);
}

template <FloatingPoint T>
Tensor<T> linspace(double start, double end, std::int64_t steps, Device device) {
  const auto intervals = static_cast<double>(steps > 1 ? steps - 1 : 1);
  return detail::generate<detail::EvenlySpaced, T>("linspace", {steps}, device,
                                                   {start, end, intervals});
}

namespace detail {

DEVSEL_INSTANTIATE_FOR_ELEMENTS(filled);
DEVSEL_INSTANTIATE_FOR_NUMBERS(progression);

}  // namespace detail

DEVSEL_INSTANTIATE_FOR_ELEMENTS(from_vector);
DEVSEL_INSTANTIATE_FOR_FLOATS(linspace);

}  // namespace devsel

#if DEVSEL_COMPILES_KERNELS_HERE
#include <devsel/ops/factories/cuda.cuh>
#endif
