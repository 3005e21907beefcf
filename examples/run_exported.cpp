// Describes a model from torch.export, times it on each device, and compares the devices op by op.

#include <algorithm>
#include <cstddef>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <devsel/bench.hpp>
#include <devsel/exported.hpp>

#include "arguments.hpp"

namespace ds = devsel;

namespace {

using Step = ds::nn::Exported::Step;

/// The largest difference, as a share of the largest finite value that was expected.
double difference(const ds::AnyTensor& expected, const ds::AnyTensor& actual) {
  if (expected.shape() != actual.shape()) return INFINITY;
  const auto a = expected.cpu().to<double>();
  const auto b = actual.cpu().to<double>();
  const ds::Tensor<bool> is_same = (a == b) | (ds::isnan(a) & ds::isnan(b));
  if (ds::all(is_same).item()) return 0;

  const auto gaps = ds::nan_to_num(ds::where(is_same, 0.0, ds::abs(a - b)), {.nan = INFINITY});
  return ds::max(gaps).item() / ds::max(ds::where(ds::isfinite(a), ds::abs(a), 0.0)).item();
}

void describe(const std::string& path) {
  const ds::nn::Exported model = ds::load_exported(path, "cpu");
  fmt::print("{}\n\n", model);
  for (const auto& [op, count] : model.op_counts()) fmt::print("{:6} {}\n", count, op);

  fmt::print("\nOn the inputs in the file:\n");
  const ds::Outputs outputs = model(ds::load_example_inputs(path, "cpu"));
  for (const std::string& name : outputs.names())
    fmt::print("  {}: {} {}\n", name, outputs[name].dtype(), outputs[name].shape());
}

void time_on(ds::Device device, const std::string& path) {
  const ds::nn::Exported model = ds::load_exported(path, device);
  const std::vector<ds::AnyTensor> inputs = ds::load_example_inputs(path, device);

  // A run may change buffers, such as the position in a cache, so each starts from the same ones.
  std::vector<std::pair<ds::AnyTensor, ds::AnyTensor>> state;
  for (const ds::AnyTensor& buffer : model.buffers()) state.emplace_back(buffer, buffer.clone());
  model(inputs);
  std::erase_if(state, [](const auto& pair) { return difference(pair.first, pair.second) == 0; });

  const ds::bench::Timing timing = ds::bench::time(device, [&] {
    for (const auto& [buffer, start] : state) buffer.copy_(start);
    model(inputs);
  });
  fmt::print("{:.3f} ms (median of {}) on {}\n", timing.median * 1e3, timing.samples,
             ds::bench::hardware({device}).describe(device));
}

/// Runs a fresh copy, since a run may change the buffers, with the same random numbers each time.
void watch_on(ds::Device device, const std::string& path,
              const std::function<void(const Step&)>& watch) {
  ds::manual_seed(0);
  ds::load_exported(path, device)(ds::load_example_inputs(path, device), watch);
}

void compare_with_cpu(ds::Device gpu, const std::string& path, double tolerance) {
  std::vector<ds::AnyTensor> expected;
  watch_on("cpu", path, [&](const Step& step) {
    for (const ds::AnyTensor& result : step.results) expected.push_back(result.clone());
  });

  std::size_t compared = 0;
  double worst = 0;
  watch_on(gpu, path, [&](const Step& step) {
    for (const ds::AnyTensor& result : step.results) {
      worst = std::max(worst, difference(expected.at(compared++), result));
      if (worst <= tolerance) continue;
      throw std::runtime_error{
          fmt::format("{} parts from the CPU by {:.1e} at result {}, of {}\n  at {}", gpu, worst,
                      compared, step.op, step.source)};
    }
  });
  fmt::print("{} agrees with the CPU on all {} results, within {:.1e}\n", gpu, compared, worst);
}

}  // namespace

int main(int argc, char** argv) {
  std::string path;
  std::string request = "auto";
  double tolerance = 1e-3;

  example::Arguments arguments{"Describes and times a model that torch.export.save wrote."};
  arguments.positional("MODEL", path, "a .pt2 file");
  arguments.device(request);
  arguments.option("--tolerance X", tolerance,
                   "how far the devices may part, as a share of a result's largest value", 0.0);

  return arguments.run(argc, argv, [&] {
    const ds::Device device = ds::select_device(request);
    fmt::print("Using device: {}\n", device);

    const ds::NoGrad no_grad;
    describe(path);
    time_on("cpu", path);
    if (!device.is_cuda()) return;
    time_on(device, path);
    compare_with_cpu(device, path, tolerance);
  });
}
