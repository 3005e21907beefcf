#pragma once

#include <devsel/nn/init/fill.hpp>

namespace devsel {
namespace nn::init {

struct TruncNormalOptions {
  double mean = 0;
  double std = 1;
  double a = -2;  ///< The least value; it is not in units of `std`.
  double b = 2;   ///< The greatest value.
};

}  // namespace nn::init

namespace detail {

void check_truncation(const nn::init::TruncNormalOptions& options);

template <FloatingPoint T>
Tensor<T> truncated_normal_like(const Tensor<T>& x, const nn::init::TruncNormalOptions& options);

}  // namespace detail

namespace nn::init {

/// The part of a normal distribution from `a` to `b`, however far those are from the mean.
template <detail::FillableWithFloats X>
X trunc_normal_(const X& tensor, TruncNormalOptions options = {}) {
  detail::check_truncation(options);
  return detail::initialise("trunc_normal_", tensor, [&](const auto& x) {
    x.copy_(detail::truncated_normal_like(x, options));
  });
}

template <detail::FillableWithFloats X>
X trunc_normal_(const X& tensor, detail::Arithmetic auto mean, double deviation = 1, double a = -2,
                double b = 2) {
  return trunc_normal_(tensor, TruncNormalOptions{static_cast<double>(mean), deviation, a, b});
}

}  // namespace nn::init
}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/nn/init/truncated_normal-inl.hpp>
#endif
