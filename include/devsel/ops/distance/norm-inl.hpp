#pragma once

#include <optional>

#include <devsel/core/instantiate.hpp>
#include <devsel/core/option_checks.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/common/widening.hpp>
#include <devsel/ops/comparison/clamp.hpp>
#include <devsel/ops/comparison/finite.hpp>
#include <devsel/ops/distance/norm.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/math/power.hpp>
#include <devsel/ops/math/unary.hpp>
#include <devsel/ops/reduction/extremes.hpp>
#include <devsel/ops/reduction/reduce.hpp>
#include <devsel/ops/reduction/reduction.hpp>
#include <devsel/tensor/gradient.hpp>

namespace devsel {
namespace detail {

// These norms keep the reduced dimensions.

template <class T>
Tensor<T> euclidean_norm(const char* op, const Tensor<T>& x, DimSet set) {
  Tensor<T> out = reduce<EuclideanNorm>(op, x, set, true).template to<T>();
  if (!needs_gradient(x)) return out;

  record(op, out, wrt(x, [x = Saved{x}, y = Saved{out}](const Tensor<T>& grad) {
           return *x / where(*y == 0, 1, *y) * grad;
         }));
  return out;
}

/// It works in double, on sizes divided by the one that has the greatest power.
template <class T>
Tensor<T> power_norm(const char* op, const Tensor<T>& x, double p, const Dims& dims) {
  const Tensor<double> sizes = abs(x.detach()).template to<double>();
  const Tensor<double> leader = p > 0 ? amax(sizes, dims, true) : amin(sizes, dims, true);
  const Tensor<double> scale = where(isfinite(leader) & (leader > 0), leader, 1);
  const Tensor<double> wide = pow(sum(pow(sizes / scale, p), dims, true), 1 / p) * scale;

  Tensor<T> out = wide.template to<T>().clone();
  record(op, out, wrt(x, [x = Saved{x}, wide, p](const Tensor<T>& grad) {
           const Tensor<double> slope = pow(abs(*x).template to<double>() / wide, p - 1);
           return where((*x == 0) | (wide == 0), 0, slope.template to<T>() * sign(*x) * grad);
         }));
  return out;
}

template <class T>
Tensor<T> kept_norm(const char* op, const Tensor<T>& x, double p, const Dims& dims) {
  constexpr double infinity = math::infinity<double>;
  if (math::is_nan(p)) fail<Error>("{}: {} must not be NaN", op, "p");

  const DimSet set = dim_set(op, dims, x.shape());
  if (set.length(x.shape()) == 0 && (p < 0 || p == infinity)) {
    fail<ShapeError>("{}: shape {} has no elements along the reduced dimensions, but p is {}", op,
                     x.shape(), p);
  }

  if (p == 2) return euclidean_norm(op, x, set);
  if (p == 1 || x.numel() == 0) return sum(abs(x), dims, true);
  if (p == infinity) return amax(abs(x), dims, true);
  if (p == -infinity) return amin(abs(x), dims, true);
  if (p != 0) return power_norm(op, x, p, dims);

  Tensor<T> count = sum(x != 0, dims, true).template to<T>();
  record(op, count, wrt(x, [shape = x.shape()](const Tensor<T>& grad) {
           return zeros<T>(shape, grad.device());
         }));
  return count;
}

template <class T>
Tensor<T> vector_norm(const char* op, const Tensor<T>& x, double p, const Dims& dims,
                      bool keepdim) {
  if constexpr (HalfPrecision<T>) {
    return computed_wide<T>(vector_norm<float>, op, x, p, dims, keepdim);
  } else {
    const Tensor<T> kept = kept_norm(op, x, p, dims);
    return keepdim ? kept : kept.view(dim_set(op, dims, x.shape()).reduced(x.shape(), false));
  }
}

template <class T>
Tensor<T> unit_vectors(const char* op, const Tensor<T>& x, const NormalizeOptions& options) {
  check_finite_not_negative(op, "eps", options.eps);
  return x / clamp_min(kept_norm(op, x, options.p, options.dim), static_cast<T>(options.eps));
}

template <class T>
Shape shape_of_pair(const char* op, const Tensor<T>& a, const Tensor<T>& b) {
  const std::optional<Shape> shape = broadcast(a.shape(), b.shape());
  if (!shape) fail<ShapeError>("{}: shapes {} and {} do not broadcast", op, a.shape(), b.shape());
  return *shape;
}

}  // namespace detail

template <FloatingPoint T>
Tensor<T> norm(const Tensor<T>& x, double p, const Dims& dims, bool keepdim) {
  return detail::vector_norm("norm", x, p, dims, keepdim);
}

template <FloatingPoint T>
Tensor<T> normalize(const Tensor<T>& x, const NormalizeOptions& options) {
  if constexpr (HalfPrecision<T>) {
    return detail::computed_wide<T>(normalize<float>, x, options);
  } else {
    return detail::unit_vectors("normalize", x, options);
  }
}

template <class T, class U>
  requires detail::SameType<T, U> && FloatingPoint<T>
Tensor<T> cosine_similarity(const Tensor<T>& a, const Tensor<U>& b,
                            const CosineSimilarityOptions& options) {
  if constexpr (HalfPrecision<T>) {
    return detail::computed_wide<T>(cosine_similarity<float>, a, b, options);
  } else {
    constexpr const char* op = "cosine_similarity";
    const Shape shape = detail::shape_of_pair(op, a, b);
    const int dim = detail::wrap_dim(op, options.dim, shape);

    // Broadcasting along the other dimensions would only repeat the same norms.
    const auto direction = [&](Tensor<T> x) {
      while (x.dim() < shape.dim()) x = x.unsqueeze(0);
      if (!shape.empty()) x = x.expand(x.shape().without(dim).with(dim, shape[dim]));
      return detail::unit_vectors(op, x, {.dim = dim, .eps = options.eps});
    };
    return sum(direction(a) * direction(b), dim);
  }
}

template <class T, class U>
  requires detail::SameType<T, U> && FloatingPoint<T>
Tensor<T> pairwise_distance(const Tensor<T>& a, const Tensor<U>& b,
                            const PairwiseDistanceOptions& options) {
  if constexpr (HalfPrecision<T>) {
    return detail::computed_wide<T>(pairwise_distance<float>, a, b, options);
  } else {
    constexpr const char* op = "pairwise_distance";
    detail::check_finite_not_negative(op, "eps", options.eps);
    detail::shape_of_pair(op, a, b);
    return detail::vector_norm(op, a - b + options.eps, options.p, -1, options.keepdim);
  }
}

DEVSEL_INSTANTIATE_FOR_FLOATS(norm);
DEVSEL_INSTANTIATE_FOR_FLOATS(normalize);
DEVSEL_INSTANTIATE_FOR_FLOATS(cosine_similarity);
DEVSEL_INSTANTIATE_FOR_FLOATS(pairwise_distance);

}  // namespace devsel
