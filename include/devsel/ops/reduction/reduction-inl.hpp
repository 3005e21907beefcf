#pragma once

#include <cstdint>
#include <type_traits>

#include <devsel/core/instantiate.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/common/widening.hpp>
#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/comparison/select.hpp>
#include <devsel/ops/reduction/dims.hpp>
#include <devsel/ops/reduction/reduce.hpp>
#include <devsel/ops/reduction/reduction.hpp>
#include <devsel/tensor/gradient.hpp>

namespace devsel {

template <Element T>
Tensor<detail::SumOf<T>> sum(const Tensor<T>& x, const Dims& dims, bool keepdim) {
  const detail::DimSet set = detail::dim_set("sum", dims, x.shape());
  auto out = detail::reduce<detail::Sum>("sum", x, set, keepdim);

  if constexpr (FloatingPoint<T>) {
    if (!detail::needs_gradient(x)) return out;
    detail::record("sum", out, wrt(x, [set, shape = x.shape()](const Tensor<T>& grad) {
                     return grad.reshape(set.reduced(shape, true)).expand(shape);
                   }));
  }
  return out;
}

template <Element T>
  requires detail::HasMean<T>
Tensor<T> mean(const Tensor<T>& x, const Dims& dims, bool keepdim) {
  const detail::DimSet set = detail::dim_set("mean", dims, x.shape());
  Tensor<T> out = detail::reduce<detail::Mean>("mean", x, set, keepdim);
  if (!detail::needs_gradient(x)) return out;

  detail::record(
      "mean", out, wrt(x, [set, shape = x.shape()](const Tensor<T>& grad) {
        return (grad / set.length(shape)).reshape(set.reduced(shape, true)).expand(shape);
      }));
  return out;
}

template <Element T>
Tensor<detail::SumOf<T>> prod(const Tensor<T>& x, const Dims& dims, bool keepdim) {
  if constexpr (HalfPrecision<T>) {
    return detail::computed_wide<T>(prod<float>, x, dims, keepdim);
  } else {
    const detail::DimSet set = detail::dim_set("prod", dims, x.shape());
    auto out = detail::reduce<detail::Product>("prod", x, set, keepdim);

    if constexpr (FloatingPoint<T>) {
      if (!detail::needs_gradient(x)) return out;
      // An element's derivative is the product of all the others, found without dividing by zero.
      detail::record("prod", out, wrt(x, [x = Saved{x}, set](const Tensor<T>& grad) {
                       const Tensor<bool> is_zero = *x == 0;
                       const Tensor<T> nonzero = where(is_zero, 1, *x);
                       const auto zeros = detail::reduce<detail::Sum>("prod", is_zero, set, true);
                       const auto rest =
                           detail::reduce<detail::Product>("prod", nonzero, set, true);
                       return where(zeros == is_zero.to<std::int64_t>(),
                                    grad.reshape(rest.shape()) * rest / nonzero, 0);
                     }));
    }
    return out;
  }
}

namespace detail {

/// The variance, or its root.
template <class T>
Tensor<T> dispersion(const char* op, const Tensor<T>& x, const Dims& dims, VarianceOptions options,
                     bool takes_root) {
  if constexpr (HalfPrecision<T>) {
    return computed_wide<T>(dispersion<float>, op, x, dims, options, takes_root);
  } else {
    const DimSet set = dim_set(op, dims, x.shape());
    const auto freedom = static_cast<double>(larger(set.length(x.shape()) - options.correction, 0));

    // The second pass removes what rounding the mean left behind.
    Tensor<T> deviation = x.detach();
    for (int pass = 0; pass < 2; ++pass)
      deviation = deviation - reduce<Mean>(op, deviation, set, true);

    const Tensor<double> wide =
        takes_root
            ? reduce<EuclideanNorm>(op, deviation, set, options.keepdim) / math::sqrt(freedom)
            : reduce<SumOfSquares>(op, deviation, set, options.keepdim) / freedom;
    Tensor<T> out = wide.template to<T>();
    if (!needs_gradient(x)) return out;

    const Shape kept = set.reduced(x.shape(), true);
    const Tensor<T> root = takes_root ? out.clone().view(kept).detach() : Tensor<T>{};
    record(op, out, wrt(x, [=](const Tensor<T>& grad) {
             const Tensor<T> share = grad.reshape(kept) / freedom;
             return takes_root ? where(root == 0, 0, deviation / root) * share
                               : deviation * (2 * share);
           }));
    return out;
  }
}

}  // namespace detail

template <FloatingPoint T>
Tensor<T> var(const Tensor<T>& x, const Dims& dims, VarianceOptions options) {
  return detail::dispersion("var", x, dims, options, false);
}

template <FloatingPoint T>
Tensor<T> stddev(const Tensor<T>& x, const Dims& dims, VarianceOptions options) {
  return detail::dispersion("stddev", x, dims, options, true);
}

template <Element T>
Tensor<bool> any(const Tensor<T>& x, const Dims& dims, bool keepdim) {
  const detail::DimSet set = detail::dim_set("any", dims, x.shape());
  return detail::reduce<detail::Max>("any", x.template to<bool>(), set, keepdim);
}

template <Element T>
Tensor<bool> all(const Tensor<T>& x, const Dims& dims, bool keepdim) {
  const detail::DimSet set = detail::dim_set("all", dims, x.shape());
  return detail::reduce<detail::Min>("all", x.template to<bool>(), set, keepdim);
}

template <Element T>
Tensor<std::int64_t> count_nonzero(const Tensor<T>& x, const Dims& dims) {
  const detail::DimSet set = detail::dim_set("count_nonzero", dims, x.shape());
  return detail::reduce<detail::Sum>("count_nonzero", x.template to<bool>(), set, false);
}

template <class T, class U>
  requires detail::SameType<T, U> && Element<T>
bool equal(const Tensor<T>& a, const Tensor<U>& b) {
  detail::check_same_device("equal", a.device(), b.device());
  return a.shape() == b.shape() && all(a == b).item();
}

template <class T, class U>
  requires detail::SameType<T, U> && Element<T>
bool allclose(const Tensor<T>& a, const Tensor<U>& b, double rtol, double atol, bool equal_nan) {
  using Real = std::conditional_t<FloatingPoint<T>, T, double>;
  return all(isclose(a.template to<Real>(), b.template to<Real>(), rtol, atol, equal_nan)).item();
}

DEVSEL_INSTANTIATE_FOR_ELEMENTS(sum);
DEVSEL_INSTANTIATE_FOR_FLOATS(mean);
DEVSEL_INSTANTIATE_FOR_ELEMENTS(prod);
DEVSEL_INSTANTIATE_FOR_FLOATS(var);
DEVSEL_INSTANTIATE_FOR_FLOATS(stddev);
DEVSEL_INSTANTIATE_FOR_ELEMENTS(any);
DEVSEL_INSTANTIATE_FOR_ELEMENTS(all);
DEVSEL_INSTANTIATE_FOR_ELEMENTS(count_nonzero);
DEVSEL_INSTANTIATE_FOR_ELEMENTS(equal);
DEVSEL_INSTANTIATE_FOR_ELEMENTS(allclose);

}  // namespace devsel

#if DEVSEL_COMPILES_KERNELS_HERE
#include <devsel/ops/reduction/cuda.cuh>
#endif
