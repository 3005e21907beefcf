// A small matrix product to read, and a large one to time.

#include <devsel/bench.hpp>

#include <cstdint>
#include <string>

#include "arguments.hpp"

namespace ds = devsel;

namespace {

void show_small_product(ds::Device device) {
  const auto a = ds::tensor<float>({{1, 2, 3}, {4, 5, 6}}, device);
  const auto b = ds::tensor<float>({{1, 2}, {3, 4}, {5, 6}}, device);
  fmt::print("{}\n", ds::matmul(a, b));
}

void time_large_product(ds::Device device, std::int64_t size) {
  const auto a = ds::randn<float>({size, size}, device);
  const auto b = ds::randn<float>({size, size}, device);

  // On a GPU, matmul returns before the work is done. bench::time waits for it.
  const ds::bench::Timing timing = ds::bench::time(device, [&] { ds::matmul(a, b); });

  const auto n = static_cast<double>(size);
  fmt::print("{0} x {0} float32: {1:.3f} ms, {2:.1f} GFLOP/s (median of {3}) on {4}\n", size,
             timing.median * 1e3, 2 * n * n * n / timing.median / 1e9, timing.samples,
             ds::bench::hardware({device}).describe(device));
}

}  // namespace

int main(int argc, char** argv) {
  std::string request = "auto";
  std::int64_t size = 2048;

  example::Arguments arguments{"Multiplies two small matrices, and then times two large ones."};
  arguments.device(request);
  arguments.option("--size N", size, "rows and columns of the large matrices", 1);

  return arguments.run(argc, argv, [&] {
    const ds::Device device = ds::select_device(request);
    fmt::print("Using device: {}\n", device);
    show_small_product(device);
    time_large_product(device, size);
  });
}
