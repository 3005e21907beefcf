#pragma once

#include <cstdint>

#include <devsel/core/instantiate.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/common/widening.hpp>
#include <devsel/ops/comparison/clamp.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/math/unary.hpp>
#include <devsel/ops/reduction/extremes.hpp>
#include <devsel/ops/reduction/reduce.hpp>
#include <devsel/ops/reduction/reduction.hpp>
#include <devsel/ops/softmax/cpu.hpp>
#include <devsel/ops/softmax/softmax.hpp>
#include <devsel/tensor/gradient.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel {
namespace detail {

/// Runs a kernel over the rows of its operands along `dim`.
template <class Kernel, class T, class... Others>
Tensor<T> along_rows(const char* op, int dim, bool logarithm, const Tensor<T>& x,
                     const Others&... others) {
  const NoGrad no_grad;
  const auto run = [&](const Tensor<T>& rows, const auto&... other_rows) {
    Tensor<T> out = allocate<T>(op, rows.shape(), x.device());
    Launch launch{op, x.device()};
    launch.run(Kernel{launch.write(out), launch.read(rows), launch.read(other_rows)...,
                      rows.shape().product(0, x.dim() - 1), length_along(x.shape(), dim),
                      logarithm});
    return out;
  };
  return run(x.transpose(dim, -1).contiguous(), others.transpose(dim, -1).contiguous()...)
      .transpose(dim, -1)
      .contiguous();
}

template <class T>
Tensor<T> softmax_along(const char* op, const Tensor<T>& x, std::int64_t dim, bool logarithm) {
  const int d = wrap_dim(op, dim, x.shape());
  Tensor<T> out = along_rows<Softmax<T>>(op, d, logarithm, x);
  if (!needs_gradient(x)) return out;

  record(op, out, wrt(x, [op, d, logarithm, y = Saved{out}](const Tensor<T>& grad) {
           return along_rows<SoftmaxGradient<T>>(op, d, logarithm, grad, *y);
         }));
  return out;
}

}  // namespace detail

template <FloatingPoint T>
Tensor<T> softmax(const Tensor<T>& x, std::int64_t dim) {
  if constexpr (HalfPrecision<T>) {
    return detail::computed_wide<T>(softmax<float>, x, dim);
  } else {
    return detail::softmax_along("softmax", x, dim, false);
  }
}

template <FloatingPoint T>
Tensor<T> log_softmax(const Tensor<T>& x, std::int64_t dim) {
  if constexpr (HalfPrecision<T>) {
    return detail::computed_wide<T>(log_softmax<float>, x, dim);
  } else {
    return detail::softmax_along("log_softmax", x, dim, true);
  }
}

template <FloatingPoint T>
Tensor<T> softmin(const Tensor<T>& x, std::int64_t dim) {
  return softmax(-x, detail::wrap_dim("softmin", dim, x.shape()));
}

template <FloatingPoint T>
Tensor<T> logsumexp(const Tensor<T>& x, const Dims& dims, bool keepdim) {
  if constexpr (HalfPrecision<T>) {
    return detail::computed_wide<T>(logsumexp<float>, x, dims, keepdim);
  } else {
    const detail::DimSet set = detail::dim_set("logsumexp", dims, x.shape());
    const Tensor<T> values = x.detach();
    const Tensor<T> peak =
        x.numel() == 0 ? zeros<T>({}, x.device()) : amax(values, dims, /*keepdim=*/true);

    // A finite shift keeps infinity - infinity out of the exponent.
    const Tensor<T> shift = clamp(peak, detail::math::lowest<T>, detail::math::highest<T>);
    const Tensor<T> total = sum(exp(values - shift), dims, /*keepdim=*/true);
    Tensor<T> out = log(total) + shift;

    if (detail::needs_gradient(x)) {
      // The total is at least 1, unless every term is 0.
      detail::record("logsumexp", out, wrt(x, [x = Saved{x}, shift, total](const Tensor<T>& grad) {
                       return exp(*x - shift) * (grad / clamp_min(total, 1));
                     }));
    }
    return keepdim ? out : out.view(set.reduced(x.shape(), false));
  }
}

DEVSEL_INSTANTIATE_FOR_FLOATS(softmax);
DEVSEL_INSTANTIATE_FOR_FLOATS(log_softmax);
DEVSEL_INSTANTIATE_FOR_FLOATS(softmin);
DEVSEL_INSTANTIATE_FOR_FLOATS(logsumexp);

}  // namespace devsel

#if DEVSEL_COMPILES_KERNELS_HERE
#include <devsel/ops/softmax/cuda.cuh>
#endif
