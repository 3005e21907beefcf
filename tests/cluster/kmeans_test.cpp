#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include <devsel/cluster.hpp>
#include <devsel/cluster/gpu_points.hpp>
#include <devsel/cluster/host_points.hpp>
#include <devsel/cluster/lloyd.hpp>
#include <devsel/cluster/seeding.hpp>
#include <devsel/io/safetensors/safetensors.hpp>

#include "support/device.hpp"
#include "support/process.hpp"

namespace devsel::test::kmeans_test {

using cluster::kmeans;
using cluster::KMeansOptions;
using Indices = std::vector<std::int64_t>;

/// Written by reference.py.
StateDict reference() { return io::load_safetensors(file("fixtures/kmeans.safetensors")); }

template <class T>
void check_against_scikit_learn(const std::string& name, KMeansOptions options) {
  INFO(name);
  const StateDict saved = reference();
  const auto expected = [&](const char* part) { return saved[name + "." + part]; };
  const Tensor<T> x = saved["points"].to<T>().to(device());
  options.initial_centers = expected("start").template to<T>();

  const auto result = kmeans(x, options);
  CHECK(result.centers.device() == x.device());
  CHECK(result.labels.device() == x.device());
  CHECK(values_of(result.labels) == values_of(expected("labels")));
  check_close(values_of(result.centers), values_of(expected("centers")), {.absolute = 1e-5});
  check_close({result.inertia}, values_of(expected("inertia")), {.relative = 1e-5});
  CHECK(result.iterations == expected("iterations").template as<std::int64_t>().item());
  CHECK(values_of(result.predict(x)) == values_of(expected("labels")));
}

TEST_CASE("k-means ends where scikit-learn does from the same centres") {
  check_against_scikit_learn<float>("settled", {.tolerance = 0});
  check_against_scikit_learn<float>("tolerance", {.tolerance = 0.02});
  check_against_scikit_learn<float>("cut_short", {.max_iterations = 2});
  check_against_scikit_learn<float>("empty_cluster", {.tolerance = 0});
  check_against_scikit_learn<double>("tolerance", {.tolerance = 0.02});
}

TEST_CASE("k-means++ finds each of several distant blobs") {
  // Five of the six hold a twentieth of the points, so a uniform draw would miss most of them.
  manual_seed(1);
  const auto blob = clamp(arange(200, device()) - 189, 0) + 1;
  const auto truth = floor_divide(blob, 2);
  const auto x = (truth.to<float>() * 100).unsqueeze(1) + randn({200, 3}, device());

  const auto result = kmeans(x, {.clusters = 6, .seed = GENERATE(0U, 1U, 2U)});
  const auto place_of_own_center = index_select(result.centers.select(1, 0), 0, result.labels);
  CHECK(values_of(round(place_of_own_center / 100)) == values_of(truth));
}

TEST_CASE("a seed decides a clustering and restarts keep the best") {
  const auto x = reference().get<float>("points").slice(0, 0, 80);
  const auto with = [](const Tensor<float>& points, std::int64_t restarts) {
    return kmeans(points, {.clusters = 5, .restarts = restarts, .seed = 3});
  };
  const auto once = with(x.to(device()), 1);
  CHECK(values_of(once.labels) == values_of(with(x, 1).labels));
  CHECK(with(x.to(device()), 4).inertia < once.inertia);

  // More restarts begin with the same runs.
  for (std::int64_t n = 1; n < 8; ++n) CHECK(with(x, n + 1).inertia <= with(x, n).inertia);

  const auto after_seeding = [&](std::uint64_t seed) {
    manual_seed(seed);
    return values_of(kmeans(x).centers);
  };
  CHECK(after_seeding(1) == after_seeding(1));
  CHECK(after_seeding(1) != after_seeding(2));
}

TEST_CASE("k-means copes with duplicates and with as many clusters as points") {
  const auto twins = make({{1, 1}, {1, 1}, {4, 5}, {4, 5}});
  const auto result = kmeans(twins, {.clusters = 4, .seed = 0});
  CHECK(result.inertia == 0);
  check_close(index_select(result.centers, 0, result.labels), twins);

  const auto lone = kmeans(twins, {.clusters = 1});
  check_values(lone.centers, {2.5, 3});
  CHECK(lone.inertia == 25);
}

TEST_CASE("k-means takes strided points that are far from the origin") {
  // Squares of these have no digits left for the differences between them.
  const auto x = (make({{0, 1, 10, 11}, {0, 0, 0, 0}}) + 1e6).t().requires_grad_();
  const auto result = kmeans(x, {.initial_centers = x.slice(0, 0, 2)});
  check_values(result.labels, {0, 0, 1, 1});
  check_values(result.centers - 1e6, {0.5, 0, 10.5, 0});
  CHECK(result.inertia == 1);
  CHECK_FALSE(result.centers.requires_grad());
  CHECK(kmeans(x, {.clusters = 2, .seed = 0}).inertia == 1);

  check_values(result.predict(make({{5, 0}, {6, 0}, {5.5, 0}}) + 1e6), {0, 1, 0});
  CHECK(result.predict(zeros({0, 2}, device())).shape() == Shape{0});
}

TEST_CASE("each way of holding points finds the nearest centres") {
  using namespace detail::cluster;
  const auto x = reference().get<float>("points");
  const auto centers = x.slice(0, 0, 7);
  const auto distances = sum(square(x.unsqueeze(1) - centers), 2);
  const auto labels = argmin(distances, 1);

  const auto check = [&](Points<float>&& points) {
    const Labels found = points.nearest(centers);
    CHECK(values_of(found) == values_of(labels));
    check_close(points.distances(centers, found, 0), amin(distances, 1));
    check_close(points.all_distances(centers, 0), distances.t(), {.absolute = 1e-4});
    const ClusterTotals tally = points.tally(centers);
    check_close(tally.sums + (tally.anchors * tally.counts.unsqueeze(1).to<double>()),
                index_add(zeros<double>({7, 5}), 0, labels, x.to<double>()));
  };
  for (const auto isa : detail::cpu::all_isas) {
    if (isa <= detail::cpu::best_isa()) check(HostPoints<float>{x, 7, isa});
  }
  check(GpuPoints<float>{x.to(device()), 700});  // In four slices.
}

TEST_CASE("k-means gives the same bits with any number of threads") {
  manual_seed(0);
  const auto x = randn<double>({9000, 16});
  const auto with = [&](int threads) {
    const ThreadCount scope{threads};
    return kmeans(x, {.clusters = 3, .max_iterations = 3, .seed = 0}).centers.to_vector();
  };
  CHECK(with(1) == with(3));

  // Now every point is in doubt, and the totals need new anchors.
  x.slice(0, 0, 9000, 2).add_(1e12);
  CHECK(with(1) == with(3));
}

TEST_CASE("a GPU never holds a score for every point and centre", "[cuda]") {
  const auto x = counting({512, 1}).expand({512, 2});
  const detail::cluster::GpuPoints<float> points{x, 1024};
  const auto centers = x.slice(0, 0, 64).cpu().contiguous();

  // Every product borrows a workspace for cuBLAS, which counts towards the peak.
  cuda::reset_peak_memory_stats(device());
  const auto one = ones({1, 1}, device());
  const auto product = matmul(one, one);
  const std::size_t workspace =
      cuda::max_memory_allocated(device()) - cuda::memory_allocated(device());

  cuda::reset_peak_memory_stats(device());
  const std::size_t before = cuda::memory_allocated(device());
  (void)points.nearest(centers);
  CHECK(cuda::max_memory_allocated(device()) - before < workspace + (sizeof(float) * 512 * 64 / 4));
}

TEST_CASE("k-means names what is wrong with its arguments") {
  const auto x = counting({4, 2});
  const auto two = counting({2, 2});
  CHECK_ERROR(ShapeError, "[points, features], but got [8]", kmeans(x.flatten()));
  CHECK_ERROR(ShapeError, "4 points are too few for 8 clusters", kmeans(x));
  CHECK_ERROR(ShapeError, "0 points are too few", kmeans(x.slice(0, 0, 0), {.clusters = 1}));
  CHECK_ERROR(Error, "clusters must be at least 1", kmeans(x, {.clusters = 0}));
  CHECK_ERROR(Error, "restarts must be at least 1", kmeans(x, {.restarts = 0}));
  CHECK_ERROR(Error, "max_iterations must be", kmeans(x, {.max_iterations = 0}));
  CHECK_ERROR(Error, "tolerance must be", kmeans(x, {.tolerance = std::nan("")}));

  CHECK_ERROR(ShapeError, "need [clusters, 2]", kmeans(x, {.initial_centers = x.t()}));
  CHECK_ERROR(ShapeError, "there are 2", kmeans(x, {.clusters = 3, .initial_centers = two}));
  CHECK_ERROR(Error, "are float64", kmeans(x, {.initial_centers = two.to<double>()}));
  CHECK_ERROR(Error, "all end alike", kmeans(x, {.initial_centers = two, .restarts = 2}));
  CHECK_ERROR(Error, "centres have NaN", kmeans(x, {.initial_centers = two / 0}));

  const auto fitted = kmeans(x, {.clusters = 2});
  CHECK_ERROR(ShapeError, "predict: the centres have shape [2, 2]", fitted.predict(x.t()));
  for (const float bad : {std::nanf(""), std::numeric_limits<float>::infinity()}) {
    x[3][1].fill_(bad);
    CHECK_ERROR(Error, "kmeans: the points have NaN", kmeans(x, {.clusters = 2}));
    CHECK_ERROR(Error, "predict: the points have NaN", fitted.predict(x));
  }
  CHECK_ERROR(Error, "the points range from 0 to 7e+300, which is too large to add up",
              kmeans(make<double>({{0}, {7e300}}), {.clusters = 1}));
  CHECK_ERROR(Error, "too large to add up", kmeans(make<double>({{7e300}}), {.clusters = 1}));
}

}  // namespace devsel::test::kmeans_test
