#pragma once

#include <cstdint>
#include <optional>

#include <devsel/backend/cpu/loops/grid.hpp>
#include <devsel/core/instantiate.hpp>
#include <devsel/core/option_checks.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/common/apply.hpp>
#include <devsel/ops/common/widening.hpp>
#include <devsel/ops/comparison/finite.hpp>
#include <devsel/ops/distance/distance.hpp>
#include <devsel/ops/distance/gradient.hpp>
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

// Here, points are contiguous and have the shape [batch, count, features].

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

template <class T>
Tensor<T> all_distances(const char* op, const Tensor<T>& a, const Tensor<T>& b, double p) {
  if constexpr (HalfPrecision<T>) {
    return computed_wide<T>(all_distances<float>, op, a, b, p);
  } else {
    const AutocastScope exempt{nullptr};
    constexpr std::int64_t least_for_product = 16;
    const bool uses_product = p == 2 && smaller(a.size(1), b.size(1)) >= least_for_product;

    const Tensor<T> center = uses_product ? finite_or_zero(mean(b.detach(), 1, true)) : Tensor<T>{};
    Tensor<T> out = uses_product
                        ? distances_by_product(op, a.detach() - center, b.detach() - center)
                        : full<T>({a.size(0), a.size(1), b.size(1)}, -1, a.device());
    const Tensor<bool> is_direct = uses_product && needs_gradient(a, b) ? out < 0 : Tensor<bool>{};

    const Grid grid{a.size(0) * a.size(1), b.size(1), a.size(2)};
    Launch launch{op, a.device()};
    launch.run(MissingDistances<T>{{}, grid, launch.write(out), read_points(launch, a, b), p});

    // The product may be a view, which cannot be given a gradient.
    out = out.detach();
    if (!needs_gradient(a, b)) return out;

    const DistanceRule<T> rule{op,     p,         Saved{a},          Saved{b},         Saved{out},
                               center, is_direct, needs_gradient(a), needs_gradient(b)};
    Recording::record_jointly(op, std::vector{handle_of(out)}, {handle_of(a), handle_of(b)},
                              Rule{rule});
    return out;
  }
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
