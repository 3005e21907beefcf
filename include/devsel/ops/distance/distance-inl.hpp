#pragma once

#include <cstdint>
#include <optional>

#include <devsel/backend/cpu/loops/grid.hpp>
#include <devsel/core/instantiate.hpp>
#include <devsel/core/option_checks.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/common/apply.hpp>
#include <devsel/ops/comparison/finite.hpp>
#include <devsel/ops/distance/distance.hpp>
#include <devsel/ops/distance/kernel.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/indexing/indexing.hpp>
#include <devsel/ops/matmul/matmul.hpp>
#include <devsel/ops/reduction/reduction.hpp>

// Among many points, a matrix product gives the Euclidean distances of the pairs that are far apart
// for their size. All other pairs are computed directly from their differences. The gradient is
// split in the same way.

namespace devsel {
namespace detail {

// In this namespace, points are contiguous and have the shape [batch, count, features].

template <class T>
PointSets<T> read_points(Launch& launch, const Tensor<T>& a, const Tensor<T>& b) {
  return {launch.read(a), launch.read(b), a.size(1), b.size(1), a.size(2)};
}

template <class T>
Tensor<T> finite_or_zero(const Tensor<T>& x) {
  return where(isfinite(x), x, 0);
}

/// The Euclidean distances, with -1 for each that must be computed directly. The points have been
/// moved to lie around the origin, where they are as small as can be.
template <class T>
Tensor<T> distances_by_product(const char* op, const Tensor<T>& a, const Tensor<T>& b) {
  Tensor<T> out = matmul(a, b.transpose(1, 2));
  const Tensor<T> a_squares = sum(a * a, 2, true);
  const Tensor<T> b_squares = sum(b * b, 2).unsqueeze(1);
  map_into(op, *handle_of(out), DistanceFromProduct{}, input<T>(out), input<T>(a_squares),
           input<T>(b_squares));
  return out;
}

/// The gradient of the points `a`, from the pairs whose `grad` is not 0.
template <class T>
Tensor<T> direct_gradient(const char* op, const Tensor<T>& grad, const Tensor<T>& distances,
                          const Tensor<T>& a, const Tensor<T>& b, double p, bool is_sparse) {
  const Tensor<double> out = zeros<double>(a.shape(), a.device());
  if (p == 0 || out.numel() == 0) return out.to<T>();

  // A GPU needs more items than there are points, but each item looks at every pair of its point.
  const std::int64_t gpu_width = is_sparse ? 16 : 1;
  const std::int64_t width = a.is_cuda() ? gpu_width : a.size(2);
  const Grid grid{a.size(0) * a.size(1), divide_up(a.size(2), width), b.size(1) * width};
  const Tensor<T> grad_rows = grad.contiguous();
  const Tensor<T> distance_rows = distances.contiguous();

  Launch launch{op, a.device()};
  launch.run(DistanceGradient<T>{{},
                                 grid,
                                 launch.write(out),
                                 launch.read(grad_rows),
                                 launch.read(distance_rows),
                                 read_points(launch, a, b),
                                 p,
                                 width});
  return out.to<T>();
}

/// `center` and `is_direct` are defined if a product was used.
template <class T>
void record_distances(const char* op, const Tensor<T>& out, const Tensor<T>& a, const Tensor<T>& b,
                      double p, const Tensor<T>& center, const Tensor<bool>& is_direct) {
  const auto rule = [&](const Tensor<T>& points, const Tensor<T>& others, int dim) {
    return [=, own = Saved{points}, other = Saved{others},
            result = Saved{out}](const Tensor<T>& grad) {
      const auto by_point = [dim](const Tensor<T>& pairs) { return pairs.transpose(1, dim); };
      const Tensor<T> distances = by_point(*result);
      if (!center.defined()) {
        return direct_gradient(op, by_point(grad), distances, *own, *other, p, false);
      }

      const Tensor<T> rates = where(is_direct, 0, grad / *result);
      const Tensor<T> totals = sum(rates, 3 - dim).unsqueeze(2);
      const Tensor<T> far = (finite_or_zero(*own - center) * totals) -
                            matmul(by_point(rates), finite_or_zero(*other - center));
      const Tensor<T> near_grad = by_point(where(is_direct, grad, 0));
      return far + direct_gradient(op, near_grad, distances, *own, *other, p, true);
    };
  };
  record(op, out, wrt(a, rule(a, b, 1)), wrt(b, rule(b, a, 2)));
}

template <class T>
Tensor<T> all_distances(const char* op, const Tensor<T>& a, const Tensor<T>& b, double p) {
  constexpr std::int64_t least_for_product = 16;
  const bool uses_product = p == 2 && smaller(a.size(1), b.size(1)) >= least_for_product;

  const Tensor<T> center = uses_product ? finite_or_zero(mean(b.detach(), 1, true)) : Tensor<T>{};
  Tensor<T> out = uses_product ? distances_by_product(op, a.detach() - center, b.detach() - center)
                               : full<T>({a.size(0), a.size(1), b.size(1)}, -1, a.device());
  const Tensor<bool> is_direct = uses_product && needs_gradient(a, b) ? out < 0 : Tensor<bool>{};

  const Grid grid{a.size(0) * a.size(1), b.size(1), a.size(2)};
  Launch launch{op, a.device()};
  launch.run(MissingDistances<T>{{}, grid, launch.write(out), read_points(launch, a, b), p});

  // The product may be a view, which cannot be given a gradient.
  out = out.detach();
  if (needs_gradient(a, b)) record_distances(op, out, a, b, p, center, is_direct);
  return out;
}

}  // namespace detail

template <class T, class U>
  requires detail::SameType<T, U> && FloatingPoint<T>
Tensor<T> cdist(const Tensor<T>& a, const Tensor<U>& b, double p) {
  detail::check_not_negative("cdist", "p", p);
  detail::check_same_device("cdist", a.device(), b.device());
  const bool are_points = a.dim() >= 2 && b.dim() >= 2 && a.size(-1) == b.size(-1);
  const std::optional<Shape> batch =
      are_points ? detail::broadcast(detail::batch_of(a.shape()), detail::batch_of(b.shape()))
                 : std::nullopt;
  if (!batch) {
    detail::fail<ShapeError>("cdist: shapes {} and {} are not [..., P, D] and [..., R, D]",
                             a.shape(), b.shape());
  }

  const auto batched = [&](const Tensor<T>& x) {
    const Tensor<T> whole = x.expand(detail::with_matrix(*batch, x.size(-2), x.size(-1)));
    return whole.contiguous().view({batch->numel(), x.size(-2), x.size(-1)});
  };
  const Tensor<T> out = detail::all_distances("cdist", batched(a), batched(b), p);
  return out.view(detail::with_matrix(*batch, a.size(-2), b.size(-2)));
}

template <FloatingPoint T>
Tensor<T> pdist(const Tensor<T>& x, double p) {
  detail::check_not_negative("pdist", "p", p);
  if (x.dim() != 2) detail::fail<ShapeError>("pdist: shape {} is not a matrix", x.shape());

  const Tensor<T> points = x.contiguous().unsqueeze(0);
  const Tensor<T> distances = detail::all_distances("pdist", points, points, p);

  const std::int64_t count = x.size(0);
  const auto places =
      detail::allocate<std::int64_t>("pdist", {count * (count - 1) / 2}, x.device());
  detail::Launch launch{"pdist", x.device()};
  launch.run(detail::UpperTrianglePlaces{{count, count}, launch.write(places)});
  return index_select(distances.flatten(), 0, places);
}

DEVSEL_INSTANTIATE_FOR_FLOATS(cdist);
DEVSEL_INSTANTIATE_FOR_FLOATS(pdist);

}  // namespace devsel

#if DEVSEL_COMPILES_KERNELS_HERE
#include <devsel/ops/distance/cuda.cuh>
#endif
