#pragma once

#include <cstdint>

#include <devsel/nn/init/scaled.hpp>

namespace devsel {
namespace detail {

/// A matrix with orthonormal columns, drawn uniformly. It needs at least as many rows as columns.
template <FloatingPoint T>
Tensor<T> random_orthonormal_columns(std::int64_t rows, std::int64_t columns, Device device);

/// The matrix is built in `Wide`, whose products no setting rounds to a narrower type.
template <class T, class Wide = double>
void fill_orthogonal(const Tensor<T>& x, double gain) {
  const std::int64_t rows = x.size(0);
  const std::int64_t columns = x.numel() / rows;
  const Tensor<Wide> matrix = rows >= columns
                                  ? random_orthonormal_columns<Wide>(rows, columns, x.device())
                                  : random_orthonormal_columns<Wide>(columns, rows, x.device()).t();
  x.copy_((matrix * gain).template to<T>().reshape(x.shape()));
}

}  // namespace detail

namespace nn::init {

/// A random matrix whose rows or columns, whichever are fewer, are orthogonal and of length `gain`.
/// Dimensions after the second are flattened into it.
template <detail::FillableWithFloats X>
X orthogonal_(const X& tensor, GainOptions options = {}) {
  constexpr const char* op = "orthogonal_";
  detail::check_weight_dimensions(op, tensor.shape());
  detail::check_finite(op, "gain", options.gain);
  return detail::initialise(op, tensor,
                            [&](const auto& x) { detail::fill_orthogonal(x, options.gain); });
}

template <detail::FillableWithFloats X>
X orthogonal_(const X& tensor, detail::Arithmetic auto gain) {
  return orthogonal_(tensor, GainOptions{static_cast<double>(gain)});
}

}  // namespace nn::init
}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/nn/init/orthogonal-inl.hpp>
#endif
