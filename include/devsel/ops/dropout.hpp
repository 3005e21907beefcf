#pragma once

#include <concepts>
#include <cstdint>

#include <devsel/cpu/generate.hpp>
#include <devsel/kernels/dropout.hpp>
#include <devsel/tensor/gradient.hpp>
#include <devsel/tensor/launch.hpp>
#include <devsel/tensor/random.hpp>

namespace devsel {
namespace detail {

inline void check_dropout_probability(const char* op, const char* name, double p) {
  if (p >= 0 && p <= 1) return;
  fail<Error>("{}: {} must be from 0 to 1, but is {}", op, name, p);
}

/// Records no gradient.
template <class T>
Tensor<T> dropped(const Tensor<T>& x, double p, RandomSequence random) {
  constexpr auto certainty = static_cast<double>(std::int64_t{1} << Dropped::bits);
  const auto threshold = static_cast<std::int64_t>(p * certainty);
  const auto scale = static_cast<T>(p < 1 ? 1 / (1 - p) : 0);
  const Tensor<T> values = packed("dropout", x);
  Tensor<T> out = allocate<T>("dropout", x.shape(), x.device());

  Launch launch{"dropout", x.device()};
  launch.run(Generate<Dropped, T>{
      launch.write(out), out.numel(), {launch.read(values), random, threshold, scale}});
  return out;
}

}  // namespace detail

/// Zeroes each element with probability `p`, and scales the rest by 1 / (1 - p). One seed drops the
/// same elements on every device.
template <std::floating_point T>
Tensor<T> dropout(const Tensor<T>& x, double p = 0.5, bool training = true) {
  detail::check_dropout_probability("dropout", "p", p);
  if (!training || p == 0) return x;

  // The gradient draws the same mask again, so none is kept.
  const auto drop = [p, random = detail::generator().next()](const Tensor<T>& values) {
    return detail::dropped(values, p, random);
  };
  Tensor<T> out = drop(x);
  detail::record("dropout", out, wrt(x, drop));
  return out;
}

}  // namespace devsel
