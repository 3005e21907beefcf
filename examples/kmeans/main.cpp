// Clusters the same points on the CPU and on a GPU, and compares the centres and the times.

#include <devsel/cluster.hpp>
#include <devsel/io.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "../arguments.hpp"
#include "../stopwatch.hpp"
#include "plot.hpp"

namespace ds = devsel;

namespace {

struct Settings {
  std::string device = "auto";
  std::string input;
  std::string columns;
  int header = -1;
  std::string svg;
  std::int64_t points = 100'000;
  std::int64_t features = 25;
  double deviation = 0.1;
  std::int64_t clusters = 8;
  std::int64_t restarts = 1;
  std::uint64_t seed = 0;
};

ds::Tensor<float> load_points(const Settings& settings) {
  if (settings.input.ends_with(".npy")) return ds::io::load_npy<float>(settings.input);
  if (!settings.input.empty()) {
    ds::io::CsvOptions options{.columns = example::comma_separated(settings.columns)};
    if (settings.header >= 0) options.header = settings.header;
    return ds::io::load_csv<float>(settings.input, options).values;
  }
  const auto centers = (ds::rand({settings.clusters, settings.features}) * 20) - 10;
  const auto noise = ds::randn({settings.points, settings.features}) * settings.deviation;
  return ds::index_select(centers, 0, ds::randint(settings.clusters, {settings.points})) + noise;
}

ds::cluster::KMeans<float> fit_on(ds::Device device, const ds::Tensor<float>& points,
                                  const ds::cluster::KMeansOptions& options) {
  // A GPU's first use loads its kernels and cuBLAS, which should not count as clustering time.
  if (device.is_cuda()) ds::cluster::kmeans(points.slice(0, 0, 2).to(device), {.clusters = 1});

  example::Stopwatch watch;
  const auto there = points.to(device);
  const double upload = watch.lap(device);
  auto result = ds::cluster::kmeans(there, options);
  fmt::print("{:<8}{:.1f} ms{}, iterations {}, inertia {:.6g}\n", device, 1e3 * watch.lap(device),
             device.is_cuda() ? fmt::format(" after {:.1f} ms of upload", 1e3 * upload) : "",
             result.iterations, result.inertia);
  return result;
}

/// The largest distance from a centre of `a` to the nearest centre of `b`. Their orders may differ.
float largest_gap(const ds::Tensor<float>& a, const ds::Tensor<float>& b) {
  float largest = 0;
  for (std::int64_t i = 0; i < a.size(0); ++i) {
    largest = std::max(largest, ds::min(ds::sum(ds::square(b - a[i]), 1)).item());
  }
  return std::sqrt(largest);
}

void run(const Settings& settings) {
  const bool reads_csv = !settings.input.empty() && !settings.input.ends_with(".npy");
  if (!reads_csv && (!settings.columns.empty() || settings.header >= 0)) {
    throw example::UsageError("--columns and --header need a CSV file as --input");
  }
  const ds::Device device = ds::select_device(settings.device);
  ds::manual_seed(settings.seed);
  const ds::Tensor<float> points = load_points(settings);
  fmt::print("Using device: {}\nPoints: {}\n", device, points.shape());

  const ds::cluster::KMeansOptions options{
      .clusters = settings.clusters, .restarts = settings.restarts, .seed = settings.seed};
  const auto on_cpu = fit_on("cpu", points, options);
  std::vector<example::Centers> found{{"cpu", on_cpu.centers}};

  if (device.is_cuda()) {
    const auto centers = fit_on(device, points, options).centers.cpu();
    fmt::print(
        "The devices' centres are within {:.1e} of each other\n",
        std::max(largest_gap(centers, on_cpu.centers), largest_gap(on_cpu.centers, centers)));
    found.push_back({device, centers});
  } else if (settings.device == "auto") {
    fmt::print("{}\n", ds::cuda::status());
  }

  if (settings.svg.empty()) return;
  std::ofstream file{settings.svg};
  file << example::plot(points, on_cpu.labels, found) << std::flush;
  if (!file) throw std::runtime_error("cannot write \"" + settings.svg + '"');
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  example::Arguments arguments{"Runs k-means on the CPU and on a GPU, and compares the two."};
  arguments.device(settings.device);
  arguments.option("--input FILE", settings.input, "a CSV or .npy file; without one, blobs");
  arguments.option("--columns A,B", settings.columns, "the CSV columns to use; by default, all");
  arguments.option("--header LINE", settings.header, "counted from 1; 0 is none, -1 finds it", -1);
  arguments.option("--svg FILE", settings.svg, "draw the points and each device's centres");
  arguments.option("--clusters N", settings.clusters, "centres to find", 1);
  arguments.option("--restarts N", settings.restarts, "runs, of which the best is kept", 1);
  arguments.option("--seed N", settings.seed, "for the blobs and the starting centres");
  arguments.option("--points N", settings.points, "in the blobs", 1);
  arguments.option("--features N", settings.features, "of the blobs", 1);
  arguments.option("--deviation X", settings.deviation, "of the blobs", 0);
  return arguments.run(argc, argv, [&] { run(settings); });
}
