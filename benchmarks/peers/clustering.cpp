// k-means against scikit-learn's. Both make 20 iterations from the same centres, and each time
// includes checking the points. The worker reads the points and devsel's answer from a folder.

#include <cstdint>
#include <filesystem>
#include <string>

#include <devsel/cluster.hpp>
#include <devsel/io.hpp>

#include "arena.hpp"
#include "folder.hpp"

namespace peers {
namespace {

namespace ds = devsel;

void compare_kmeans(Arena& arena, std::int64_t count, std::int64_t features,
                    std::int64_t clusters) {
  const std::string name = fmt::format("kmeans {} {} {}", count, features, clusters);
  if (!arena.wants(name)) return;

  // Blobs that overlap, so that points are still changing cluster in the last iteration.
  ds::manual_seed(0);
  const auto places = (ds::rand({clusters, features}) * 20) - 10;
  const auto points = ds::index_select(places, 0, ds::randint(clusters, {count})) +
                      (ds::randn({count, features}) * 12);
  const ds::cluster::KMeansOptions options{
      .initial_centers = points.slice(0, 0, clusters), .max_iterations = 20, .tolerance = 0};

  const Folder folder;
  const auto answer = ds::cluster::kmeans(points, options);
  ds::io::save_npy(folder.path / "points.npy", points);
  ds::io::save_npy(folder.path / "labels.npy", answer.labels);
  ds::io::save_npy(folder.path / "iterations.npy", ds::tensor<std::int64_t>({answer.iterations}));

  Peer scikit_learn = arena.peer({arena.options.python, DEVSEL_SKLEARN_WORKER}, folder.path);
  arena.run(name, [&] { ds::cluster::kmeans(points, options); }, scikit_learn);
}

}  // namespace

void compare_clustering(Arena& arena) {
  compare_kmeans(arena, 1'000'000, 32, 16);
  compare_kmeans(arena, 1'000'000, 2, 8);
  compare_kmeans(arena, 20'000, 128, 256);
}

}  // namespace peers
