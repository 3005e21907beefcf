// k-means on points whose distances the expanded form |x|^2 - 2 x.c + |c|^2 gets wrong.

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <random>
#include <vector>

#include <devsel/cluster.hpp>
#include <devsel/cluster/gpu_points.hpp>
#include <devsel/cluster/host_points.hpp>
#include <devsel/cluster/seeding.hpp>

#include "support/device.hpp"

namespace devsel::test::kmeans_rounding_test {

using cluster::KMeans;
using cluster::kmeans;
using Values = std::vector<double>;

template <class T>
Tensor<T> column(const Values& values) {
  return from_vector(values, {-1, 1}, Device{}).to<T>().to(device());
}

/// Checks that each point is exactly at its centre.
template <class T>
void check_perfect(const KMeans<T>& fit, const Tensor<T>& x) {
  CHECK(values_of(index_select(fit.centers, 0, fit.labels)) == values_of(x));
  CHECK(fit.inertia == 0);
  CHECK(values_of(fit.predict(x)) == values_of(fit.labels));
}

/// Checks the labels by brute force in long double, and returns their inertia.
long double check_nearest(const AnyTensor& x, const AnyTensor& centers, const AnyTensor& labels) {
  const auto features = static_cast<std::size_t>(x.size(1));
  const Values points = values_of(x);
  const Values places = values_of(centers);

  Values expected;
  long double inertia = 0;
  for (std::size_t first = 0; first < points.size(); first += features) {
    std::vector<long double> distances(places.size() / features);
    for (std::size_t i = 0; i < places.size(); ++i) {
      const auto difference = static_cast<long double>(points[first + (i % features)]) - places[i];
      distances[i / features] += difference * difference;
    }
    const auto least = std::ranges::min_element(distances);
    expected.push_back(static_cast<double>(least - distances.begin()));
    inertia += *least;
  }
  CHECK(values_of(labels) == expected);
  return inertia;
}

TEMPLATE_TEST_CASE("k-means separates close clusters that are far from the other points", "", float,
                   double) {
  using T = TestType;
  const double far = GENERATE(-9999.0, 1e20, double{std::numeric_limits<float>::lowest()});
  CAPTURE(far);
  const auto x = column<T>({far, far, far, far, far, 1, 1, 2, 2});
  check_perfect(kmeans(x, {.clusters = 3, .seed = 0}), x);

  // Two clusters start empty, and the first points that they take are alike.
  check_perfect(kmeans(x, {.initial_centers = column<T>({far, far, far})}), x);
}

TEMPLATE_TEST_CASE("k-means++ never repeats a centre while other points are left", "", float,
                   double) {
  using T = TestType;
  using namespace detail::cluster;
  const double large = std::same_as<T, float> ? 0x1p127 : 0x1p900;
  const double tiny = std::numeric_limits<T>::denorm_min();
  const Values places = {-large, tiny, 2 * tiny, 1, 9999, 10000, large};
  const Tensor<T> x = cat({column<T>(places), column<T>(places)});

  const auto check = [&](const Points<T>& points, const Tensor<T>& rows) {
    HostSampler dice{{5, 0}};
    CHECK(values_of(sort(seed_centers(points, rows, 7, dice), 0).values) == places);
  };
  check(GpuPoints<T>{x}, x);
  check(HostPoints<T>{x.cpu(), 7}, x.cpu());
}

TEMPLATE_TEST_CASE("scaling the points by a power of two only scales their clustering", "", float,
                   double) {
  using T = TestType;
  const auto x = column<T>({0, 1, 3, 4, 8, 9, 13, 17, 18, 24, 29, 37});
  const auto fit = [](const Tensor<T>& points) {
    return std::vector{
        kmeans(points, {.clusters = 3, .restarts = 2, .seed = 1}),
        kmeans(points, {.initial_centers = points.slice(0, 0, 3), .tolerance = 0.1})};
  };
  const auto plain = fit(x.cpu());

  const int exponent = std::same_as<T, float> ? GENERATE(66, -83) : GENERATE(600, -600);
  const auto scaled = fit(x * std::ldexp(T{1}, exponent));
  for (std::size_t i = 0; i < plain.size(); ++i) {
    CAPTURE(exponent, i);
    CHECK(values_of(scaled[i].labels) == values_of(plain[i].labels));
    CHECK(scaled[i].iterations == plain[i].iterations);
    check_close(scaled[i].centers.cpu() * std::ldexp(T{1}, -exponent), plain[i].centers);

    // With doubles, the inertia itself is out of range.
    const double inertia = std::ldexp(plain[i].inertia, 2 * exponent);
    CHECK((scaled[i].inertia == inertia || std::abs((scaled[i].inertia / inertia) - 1) < 1e-6));
  }
}

TEMPLATE_TEST_CASE("a distant point that leaves a cluster takes no digits with it", "", float,
                   double) {
  using T = TestType;
  // The first centre takes 1e20 at first, and loses it to the second.
  const auto x = column<T>({1, 2, 1e20, 1.25e20, 6});
  const auto fit = kmeans(x, {.initial_centers = column<T>({0, 2.25e20}), .tolerance = 0});
  check_values(fit.labels, {0, 0, 1, 1, 0});
  CHECK(fit.centers[0].item() == 3);
}

TEMPLATE_TEST_CASE("a large constant feature changes neither the centres nor the tolerance", "",
                   float, double) {
  using T = TestType;
  const auto x = column<T>({0, 1, 3, 4, 8, 9, 13, 17, 18, 24, 29, 37});
  const auto fit = [](const Tensor<T>& points, T constant) {
    const auto both = cat({points, full_like(points, constant)}, 1);
    return kmeans(both, {.initial_centers = both.slice(0, 0, 3), .tolerance = 0.1});
  };
  const auto plain = fit(x.cpu(), 0);
  const auto constant = static_cast<T>(1e30 / 7);
  const auto moved = fit(x, constant);

  CHECK(values_of(moved.labels) == values_of(plain.labels));
  CHECK(moved.iterations == plain.iterations);
  CHECK(values_of(moved.centers.select(1, 1)) == Values(3, constant));
  check_close(moved.centers.select(1, 0), plain.centers.select(1, 0));
  check_close({moved.inertia}, {plain.inertia}, {.relative = 1e-6});
}

TEMPLATE_TEST_CASE("a distant point is given the nearer of two close centres", "", float, double) {
  using T = TestType;
  // Even in long double, the two distances are equal.
  const KMeans<T> model{make<T>({{0, 0}, {0, 1}, {0, 1}})};
  check_values(model.predict(make<T>({{1e30, 0.4}, {1e30, 0.5}, {1e30, 0.6}, {0, 1e30}})),
               {0, 0, 1, 1});
}

/// Points in a few groups, whose sizes and distances from zero vary over many orders of magnitude.
template <class T>
Tensor<T> awkward_points(std::mt19937& random, std::int64_t size, std::int64_t features) {
  const auto below = [&](int limit) { return static_cast<int>(random() >> 1) % limit; };
  const auto fraction = [&] { return (static_cast<double>(random()) / 0x1p31) - 1; };
  const int range = std::same_as<T, float> ? 90 : 400;
  const int unit = below(2) == 0 ? 0 : below(2 * range) - range;

  Values values;
  constexpr std::int64_t groups = 3;
  for (std::int64_t group = 0; group < groups; ++group) {
    const int distance = unit + below(std::numeric_limits<T>::digits + 4);
    Values place(static_cast<std::size_t>(features));
    for (double& value : place) value = std::ldexp(fraction(), distance);
    for (std::int64_t p = 0; p < size / groups; ++p) {
      for (const double value : place) values.push_back(value + std::ldexp(fraction(), unit));
    }
  }
  return from_vector(values, {-1, features}, Device{}).to<T>();
}

TEMPLATE_TEST_CASE("every way of finding the nearest centres agrees with brute force", "", float,
                   double) {
  using T = TestType;
  using namespace detail::cluster;
  std::mt19937 random{7};
  for (int round = 0; round < (device().is_cuda() ? 6 : 200); ++round) {
    CAPTURE(round);
    const Tensor<T> x = awkward_points<T>(random, 72, 1 + (round % 6));
    const Tensor<T> centers = x.slice(0, 0, 72, 4 + (round % 7)).contiguous();
    for (const auto isa : detail::cpu::all_isas) {
      if (isa > detail::cpu::best_isa()) continue;
      check_nearest(x, centers, HostPoints<T>{x, centers.size(0), isa}.nearest(centers));
    }
    check_nearest(x, centers, GpuPoints<T>{x.to(device()), 1 << 10}.nearest(centers));
  }
}

TEMPLATE_TEST_CASE("a clustering of awkward points agrees with brute force", "", float, double) {
  using T = TestType;
  std::mt19937 random{11};
  for (int round = 0; round < (device().is_cuda() ? 2 : 100); ++round) {
    CAPTURE(round);
    const Tensor<T> x = awkward_points<T>(random, 36, 2 + (round % 5)).to(device());
    const auto fit = kmeans(x, {.clusters = 5, .tolerance = 0, .seed = random()});
    const auto inertia = static_cast<double>(check_nearest(x, fit.centers, fit.labels));
    check_close({fit.inertia}, {inertia}, {.relative = 16 * std::numeric_limits<T>::epsilon()});
    CHECK(values_of(fit.predict(x)) == values_of(fit.labels));

    // Each centre is the mean of its points, but for its own rounding.
    const auto labels = fit.labels.cpu();
    const auto own = index_select(fit.centers.cpu(), 0, labels).template to<double>();
    const auto offsets = x.cpu().template to<double>() - own;
    const auto by_cluster = [&](const Tensor<double>& rows) {
      return index_add(zeros<double>(fit.centers.shape()), 0, labels, rows);
    };
    const auto sizes = abs(own) + (amax(abs(offsets), 1, true) * 64);
    CHECK(all(abs(by_cluster(offsets)) <= by_cluster(sizes) * std::numeric_limits<T>::epsilon())
              .item());
  }
}

TEST_CASE("TF32 changes no label") {
  struct Tf32 {
    Tf32() { set_float32_matmul_precision("high"); }
    ~Tf32() { set_float32_matmul_precision("highest"); }
  };
  const Tf32 scope;

  const auto x = column<float>({-9999, -9999, -9999, -9999, -9999, 1, 1, 2, 2});
  check_perfect(kmeans(x, {.clusters = 3, .seed = 0}), x);

  // Full precision tells these from the midpoint of the centres, but ten bits do not.
  Values near_midpoint;
  for (int i = -20; i <= 20; ++i) near_midpoint.push_back(1.2 + (i * 3e-5) + 1e-5);
  const auto points = column<float>(near_midpoint);
  const KMeans<float> model{column<float>({-1.5, -1, 0, 1.1, 1.3})};
  check_nearest(points, model.centers, model.predict(points));
}

TEST_CASE("a GPU works in slices even when every point is in doubt", "[cuda]") {
  const detail::cluster::GpuPoints<float> points{ones({128, 2}, device()), 4096};
  const auto peak_with = [&](const Tensor<float>& centers) {
    cuda::reset_peak_memory_stats(device());
    CHECK(values_of(points.nearest(centers)) == Values(128, 0));
    return cuda::max_memory_allocated(device());
  };
  const std::size_t when_sure = peak_with(arange<float>(128).view({64, 2}));
  CHECK(peak_with(ones({64, 2})) < when_sure + (sizeof(double) * 4096));
}

}  // namespace devsel::test::kmeans_rounding_test
