#pragma once

#include <devsel/backend/cpu/loops/generate.hpp>
#include <devsel/core/instantiate.hpp>
#include <devsel/core/option_checks.hpp>
#include <devsel/ops/random/dropout.hpp>
#include <devsel/ops/random/generator.hpp>
#include <devsel/ops/random/kernel.hpp>
#include <devsel/ops/random/random.hpp>
#include <devsel/tensor/gradient.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel {
namespace detail {

/// Records no gradient.
template <class T>
Tensor<T> dropped(const Tensor<T>& x, const DropoutMask<compute_t<T>>& mask) {
  using Wide = compute_t<T>;
  const Tensor<Wide> values = as_contiguous("dropout", x.detach().template to<Wide>());
  const Tensor<Wide> out = allocate<Wide>("dropout", x.shape(), x.device());

  Launch launch{"dropout", x.device()};
  launch.run(Generate<Dropped, Wide>{launch.write(out), out.numel(), {launch.read(values), mask}});
  return out.template to<T>();
}

}  // namespace detail

template <FloatingPoint T>
Tensor<T> dropout(const Tensor<T>& x, double p, bool training) {
  detail::check_fraction("dropout", "p", p);
  if (!training || p == 0) return x;

  // The backward pass generates the same mask again, so the mask is not saved.
  const auto mask =
      detail::DropoutMask<compute_t<T>>::with_probability(p, detail::generator().next_mask());
  const auto drop = [mask](const Tensor<T>& values) { return detail::dropped(values, mask); };
  Tensor<T> out = drop(x);
  detail::record("dropout", out, wrt(x, drop));
  return out;
}

DEVSEL_INSTANTIATE_FOR_FLOATS(dropout);

}  // namespace devsel
