#pragma once

#include <cstdint>

#include <devsel/backend/cpu/loops/generate.hpp>
#include <devsel/core/instantiate.hpp>
#include <devsel/ops/random/dropout.hpp>
#include <devsel/ops/random/generator.hpp>
#include <devsel/ops/random/kernel.hpp>
#include <devsel/ops/random/random.hpp>
#include <devsel/tensor/gradient.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel {
namespace detail {

DEVSEL_INLINE void check_dropout_probability(const char* op, const char* name, double p) {
  if (p >= 0 && p <= 1) return;
  fail<Error>("{}: {} must be from 0 to 1, but is {}", op, name, p);
}

/// Records no gradient.
template <class T>
Tensor<T> dropped(const Tensor<T>& x, double p, RandomSequence random) {
  constexpr auto certainty = static_cast<double>(std::int64_t{1} << Dropped::bits);
  const auto threshold = static_cast<std::int64_t>(p * certainty);
  const auto scale = static_cast<T>(p < 1 ? 1 / (1 - p) : 0);
  const Tensor<T> values = as_contiguous("dropout", x);
  Tensor<T> out = allocate<T>("dropout", x.shape(), x.device());

  Launch launch{"dropout", x.device()};
  launch.run(Generate<Dropped, T>{
      launch.write(out), out.numel(), {launch.read(values), random, threshold, scale}});
  return out;
}

}  // namespace detail

template <FloatingPoint T>
Tensor<T> dropout(const Tensor<T>& x, double p, bool training) {
  detail::check_dropout_probability("dropout", "p", p);
  if (!training || p == 0) return x;

  // The backward pass generates the same mask again, so the mask is not saved.
  const auto drop = [p, random = detail::generator().next()](const Tensor<T>& values) {
    return detail::dropped(values, p, random);
  };
  Tensor<T> out = drop(x);
  detail::record("dropout", out, wrt(x, drop));
  return out;
}

DEVSEL_INSTANTIATE_FOR_FLOATS(dropout);

}  // namespace devsel
