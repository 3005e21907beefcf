#pragma once

#include <cstdint>

#include <devsel/core/instantiate.hpp>
#include <devsel/ops/scan/cpu.hpp>
#include <devsel/ops/scan/scan.hpp>
#include <devsel/tensor/gradient.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel {
namespace detail {

/// A contiguous copy of `x` in the type that scans are held in, with `dim` moved to the end.
template <class T>
Tensor<Wide<T>> scan_rows(const char* op, const Tensor<T>& x, int dim) {
  return Tensor<Wide<T>>{converted<Wide<T>, T>(op, *handle_of(x.transpose(dim, -1)))};
}

/// One item for each row along the last dimension.
inline Grid scan_grid(const Shape& shape) {
  return {.rows = shape.product(0, shape.dim() - 1), .cost = length_along(shape, -1)};
}

// These three record no gradient.

template <class T>
Tensor<SumOf<T>> running_sum(const Tensor<T>& x, int dim, bool from_end) {
  const NoGrad no_grad;
  const Tensor<Wide<T>> rows = scan_rows("cumsum", x, dim);
  const std::int64_t length = length_along(x.shape(), dim);

  Launch launch{"cumsum", x.device()};
  launch.run(RunningSum<Wide<T>>{launch.write(rows), rows.shape().product(0, x.dim() - 1), length,
                                 from_end});
  return rows.transpose(dim, -1).template to<SumOf<T>>().contiguous();
}

template <class T>
Tensor<SumOf<T>> running_product(const Tensor<T>& x, int dim) {
  const NoGrad no_grad;
  const Tensor<Wide<T>> rows = scan_rows("cumprod", x, dim);

  Launch launch{"cumprod", x.device()};
  launch.run(RunningProduct<Wide<T>>{scan_grid(rows.shape()), launch.write(rows),
                                     length_along(x.shape(), dim)});
  return rows.transpose(dim, -1).template to<SumOf<T>>().contiguous();
}

template <class T>
Tensor<T> running_product_gradient(const Tensor<T>& grad, const Tensor<T>& x, int dim) {
  const Tensor<Wide<T>> rows = scan_rows("cumprod", grad, dim);
  const Tensor<Wide<T>> factors = scan_rows("cumprod", x, dim);

  Launch launch{"cumprod", x.device()};
  launch.run(RunningProductGradient<Wide<T>>{scan_grid(rows.shape()), launch.write(rows),
                                             launch.read(factors), length_along(x.shape(), dim)});
  return rows.transpose(dim, -1).template to<T>();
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

template <Element T>
Tensor<detail::SumOf<T>> cumprod(const Tensor<T>& x, std::int64_t dim) {
  const int d = detail::wrap_dim("cumprod", dim, x.shape());
  auto out = detail::running_product(x, d);

  if constexpr (FloatingPoint<T>) {
    if (!detail::needs_gradient(x)) return out;
    detail::record("cumprod", out, wrt(x, [x = Saved{x}, d](const Tensor<T>& grad) {
                     return detail::running_product_gradient(grad, *x, d);
                   }));
  }
  return out;
}

DEVSEL_INSTANTIATE_FOR_ELEMENTS(cumsum);
DEVSEL_INSTANTIATE_FOR_ELEMENTS(cumprod);

}  // namespace devsel

#if DEVSEL_COMPILES_KERNELS_HERE
#include <devsel/ops/scan/cuda.cuh>
#endif
