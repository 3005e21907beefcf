#pragma once

#include <cstdint>

#include <devsel/core/instantiate.hpp>
#include <devsel/ops/scan/cpu.hpp>
#include <devsel/ops/scan/scan.hpp>
#include <devsel/tensor/gradient.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel {
namespace detail {

/// Records no gradient.
template <class T>
Tensor<SumOf<T>> running_sum(const Tensor<T>& x, int dim, bool from_end) {
  const NoGrad no_grad;
  const Tensor<Wide<T>> rows{converted<Wide<T>, T>("cumsum", *handle_of(x.transpose(dim, -1)))};
  const std::int64_t length = length_along(x.shape(), dim);

  Launch launch{"cumsum", x.device()};
  launch.run(RunningSum<Wide<T>>{launch.write(rows), rows.shape().product(0, x.dim() - 1), length,
                                 from_end});
  return rows.transpose(dim, -1).template to<SumOf<T>>().contiguous();
}

}  // namespace detail

template <Element T>
Tensor<detail::SumOf<T>> cumsum(const Tensor<T>& x, std::int64_t dim) {
  const int d = detail::wrap_dim("cumsum", dim, x.shape());
  auto out = detail::running_sum(x, d, false);

  if constexpr (FloatingPoint<T>) {
    if (!detail::needs_gradient(x)) return out;
    detail::record("cumsum", out, wrt(x, [d](const Tensor<T>& grad) {
                     return detail::running_sum(grad, d, true);
                   }));
  }
  return out;
}

DEVSEL_INSTANTIATE_FOR_ELEMENTS(cumsum);

}  // namespace devsel

#if DEVSEL_COMPILES_KERNELS_HERE
#include <devsel/ops/scan/cuda.cuh>
#endif
