#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include <devsel/ops/arithmetic.hpp>
#include <devsel/ops/dims.hpp>
#include <devsel/ops/select.hpp>
#include <devsel/ops/unary.hpp>

namespace devsel {

/// Floats are summed in double; integers and bools give int64.
template <Element T>
auto sum(const Tensor<T>& x, const Dims& dims = {}, bool keepdim = false) {
  const detail::DimSet set = detail::dim_set("sum", dims, x.shape());
  auto out = detail::reduce<detail::Sum>("sum", x, set, keepdim);

  if constexpr (std::floating_point<T>) {
    if (!detail::records(x)) return out;
    detail::record("sum", out, wrt(x, [set, shape = x.shape()](const Tensor<T>& grad) {
                     return grad.reshape(set.reduced(shape, true)).expand(shape);
                   }));
  }
  return out;
}

template <Element T>
Tensor<T> mean(const Tensor<T>& x, const Dims& dims = {}, bool keepdim = false) {
  static_assert(std::floating_point<T>, "devsel: mean needs floats; use .to<float>() first");
  const detail::DimSet set = detail::dim_set("mean", dims, x.shape());
  Tensor<T> out = detail::reduce<detail::Mean>("mean", x, set, keepdim);
  if (!detail::records(x)) return out;

  detail::record(
      "mean", out, wrt(x, [set, shape = x.shape()](const Tensor<T>& grad) {
        return (grad / set.length(shape)).reshape(set.reduced(shape, true)).expand(shape);
      }));
  return out;
}

template <Element T>
auto prod(const Tensor<T>& x, const Dims& dims = {}, bool keepdim = false) {
  const detail::DimSet set = detail::dim_set("prod", dims, x.shape());
  auto out = detail::reduce<detail::Product>("prod", x, set, keepdim);

  if constexpr (std::floating_point<T>) {
    if (!detail::records(x)) return out;
    // The product of all the others, found without dividing by zero.
    detail::record("prod", out, wrt(x, [x = Saved{x}, set](const Tensor<T>& grad) {
                     const Tensor<bool> is_zero = *x == 0;
                     const Tensor<T> nonzero = where(is_zero, 1, *x);
                     const auto zeros = detail::reduce<detail::Sum>("prod", is_zero, set, true);
                     const auto rest = detail::reduce<detail::Product>("prod", nonzero, set, true);
                     return where(zeros == is_zero.to<std::int64_t>(),
                                  grad.reshape(rest.shape()) * rest / nonzero, 0);
                   }));
  }
  return out;
}

struct VarianceOptions {
  std::int64_t correction = 1;  ///< The divisor is the count less this.
  bool keepdim = false;
};

template <std::floating_point T>
Tensor<T> var(const Tensor<T>& x, const Dims& dims = {}, VarianceOptions options = {}) {
  const std::int64_t count = detail::dim_set("var", dims, x.shape()).length(x.shape());
  const Tensor<T> deviation = x - mean(x, dims, true);
  const std::int64_t freedom = count > options.correction ? count - options.correction : 0;
  return sum(deviation * deviation, dims, options.keepdim) / freedom;
}

/// torch.std, under a name that does not hide namespace std.
template <std::floating_point T>
Tensor<T> stddev(const Tensor<T>& x, const Dims& dims = {}, VarianceOptions options = {}) {
  // sqrt's slope at 0 is infinite, and would make the gradient of a constant row NaN.
  const Tensor<T> variance = var(x, dims, options);
  const Tensor<bool> is_constant = variance == 0;
  return where(is_constant, 0, sqrt(where(is_constant, 1, variance)));
}

template <Element T>
Tensor<bool> any(const Tensor<T>& x, const Dims& dims = {}, bool keepdim = false) {
  const detail::DimSet set = detail::dim_set("any", dims, x.shape());
  return detail::reduce<detail::Max>("any", x.template to<bool>(), set, keepdim);
}

template <Element T>
Tensor<bool> all(const Tensor<T>& x, const Dims& dims = {}, bool keepdim = false) {
  const detail::DimSet set = detail::dim_set("all", dims, x.shape());
  return detail::reduce<detail::Min>("all", x.template to<bool>(), set, keepdim);
}

/// Whether the shapes and all the elements are the same.
template <class T, class U = T>
  requires detail::SameType<T, U> && Element<T>
bool equal(const Tensor<T>& a, const Tensor<U>& b) {
  detail::check_same_device("equal", a.device(), b.device());
  return a.shape() == b.shape() && all(a == b).item();
}

/// Whether |a - b| <= atol + rtol * |b| everywhere.
template <class T, class U = T>
  requires detail::SameType<T, U> && Element<T>
bool allclose(const Tensor<T>& a, const Tensor<U>& b, double rtol = 1e-5, double atol = 1e-8,
              bool equal_nan = false) {
  using Real = std::conditional_t<std::floating_point<T>, T, double>;
  return all(isclose(a.template to<Real>(), b.template to<Real>(), rtol, atol, equal_nan)).item();
}

}  // namespace devsel
