#pragma once

#include <cstdint>
#include <memory>

#include <devsel/backend/common/math.hpp>
#include <devsel/backend/cpu/simd/subnormals.hpp>
#include <devsel/cluster/gpu_points.hpp>
#include <devsel/cluster/host_points.hpp>
#include <devsel/cluster/kernel.hpp>
#include <devsel/cluster/kmeans.hpp>
#include <devsel/cluster/lloyd.hpp>
#include <devsel/cluster/seeding.hpp>
#include <devsel/core/instantiate.hpp>
#include <devsel/ops/random/generator.hpp>
#include <devsel/ops/random/random.hpp>
#include <devsel/ops/reduction/extremes.hpp>

namespace devsel {
namespace detail::cluster {

inline void check_matrix(const char* op, const AnyTensor& x) {
  if (x.dim() == 2 && x.size(1) > 0) return;
  fail<ShapeError>("{}: expected points of shape [points, features], but got {}", op, x.shape());
}

template <class T>
void check_magnitudes(const char* op, const char* name, const Tensor<T>& x) {
  const double least = amin(x).item();
  const double greatest = amax(x).item();
  if (!detail::math::is_finite(least) || !detail::math::is_finite(greatest)) {
    fail<Error>("{}: the {} have NaN or infinity", op, name);
  }
  if (least < -greatest_coordinate || greatest > greatest_coordinate) {
    fail<Error>(
        "{}: the {} range from {} to {}, which is too large to add up; scale them to "
        "within {}",
        op, name, least, greatest, greatest_coordinate);
  }
}

/// The centres, contiguous on the CPU.
template <class T>
Tensor<T> checked_centers(const char* op, const AnyTensor& centers, std::int64_t features) {
  if (centers.dim() != 2 || centers.size(0) == 0 || centers.size(1) != features) {
    fail<ShapeError>("{}: the centres have shape {}, but these points need [clusters, {}]", op,
                     centers.shape(), features);
  }
  if (centers.dtype() != dtype_of<T>) {
    fail<Error>("{}: the centres are {} and the points {}; convert one with .to<T>()", op,
                centers.dtype(), dtype_of<T>);
  }
  Tensor<T> host = centers.as<T>().cpu().contiguous();
  check_magnitudes(op, "centres", host);
  return host;
}

/// Returns the number of clusters.
inline std::int64_t check_options(const devsel::cluster::KMeansOptions& options,
                                  std::int64_t points) {
  const auto require = [](const char* name, auto value, int least) {
    if (value >= least) return;
    fail<Error>("kmeans: {} must be at least {}, but it is {}", name, least, value);
  };
  const bool is_given = options.initial_centers.defined();
  const std::int64_t given = is_given ? options.initial_centers.size(0) : 8;
  const std::int64_t clusters = options.clusters.value_or(given);
  require("clusters", clusters, 1);
  require("restarts", options.restarts, 1);
  require("max_iterations", options.max_iterations, 1);
  require("tolerance", options.tolerance, 0);

  if (is_given && clusters != given) {
    fail<ShapeError>("kmeans: clusters is {}, but there are {} initial centres", clusters, given);
  }
  if (is_given && options.restarts > 1) {
    fail<Error>("kmeans: restarts from initial_centers would all end alike; leave one of them out");
  }
  if (clusters > points) {
    fail<ShapeError>("kmeans: {} points are too few for {} clusters", points, clusters);
  }
  return clusters;
}

template <class T>
std::unique_ptr<Points<T>> make_points(const char* op, const Tensor<T>& x, std::int64_t clusters) {
  std::unique_ptr<Points<T>> points;
  if (x.is_cuda()) {
    points = std::make_unique<GpuPoints<T>>(x);
  } else {
    points = std::make_unique<HostPoints<T>>(x, clusters);
  }

  // Finite squares show that the points are in range, without another pass.
  const double squares = points->sum_of_squares() + total_of(square(points->origin()));
  if (!detail::math::is_finite(squares)) check_magnitudes(op, "points", x);
  return points;
}

}  // namespace detail::cluster

namespace cluster {

template <FloatingPoint T>
  requires detail::NotNarrow<T>
KMeans<T> kmeans(const Tensor<T>& x, const KMeansOptions& options) {
  using namespace detail::cluster;
  constexpr const char* op = "kmeans";
  const detail::cpu::SubnormalScope exact{detail::cpu::Subnormals::keep};
  const NoGrad no_grad;

  check_matrix(op, x);
  const AnyTensor& initial = options.initial_centers;
  const Tensor<T> given =
      initial.defined() ? checked_centers<T>(op, initial, x.size(1)) : Tensor<T>{};
  const std::int64_t clusters = check_options(options, x.size(0));

  const std::unique_ptr<Points<T>> points = make_points(op, x, clusters);
  const bool draws = !options.seed && !given.defined();
  HostSampler dice{draws ? detail::generator().next()
                         : detail::RandomSequence{options.seed.value_or(0), 0}};

  KMeans<T> best{};
  Squares least_inertia;
  for (std::int64_t run = 0; run < options.restarts; ++run) {
    Tensor<T> centers = given.defined() ? given : seed_centers(*points, x, clusters, dice);
    const std::int64_t iterations =
        run_lloyd(centers, *points, x, {options.max_iterations, options.tolerance});

    const Labels labels = points->nearest(centers);
    const Squares inertia = Distances<T>{*points, centers, labels}.squares;
    if (run > 0 && !(inertia < least_inertia)) continue;
    least_inertia = inertia;
    best = {centers.to(x.device()), labels, inertia.value(), iterations};
  }
  return best;
}

template <FloatingPoint T>
Tensor<std::int64_t> KMeans<T>::predict(const Tensor<T>& x) const {
  using namespace detail::cluster;
  constexpr const char* op = "predict";
  const detail::cpu::SubnormalScope exact{detail::cpu::Subnormals::keep};
  const NoGrad no_grad;

  check_matrix(op, x);
  const Tensor<T> host = checked_centers<T>(op, centers, x.size(1));
  if (x.size(0) == 0) return empty<std::int64_t>({0}, x.device());

  return make_points(op, x, host.size(0))->nearest(host);
}

DEVSEL_INSTANTIATE_FOR_COMPUTE_FLOATS(kmeans);

#ifdef DEVSEL_COMPILED
template struct KMeans<float>;
template struct KMeans<double>;
#endif

}  // namespace cluster
}  // namespace devsel
