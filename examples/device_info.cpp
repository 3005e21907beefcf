// What this machine has, which device devsel chooses, and why.

#include <devsel/bench.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "arguments.hpp"

namespace ds = devsel;

namespace {

struct Options {
  std::string device = "auto";
  bool json = false;
  bool watch = false;
  std::int64_t count = 0;
  int interval = 1000;
};

std::string usage_of(ds::Device gpu) {
  constexpr double gib = 1 << 30;
  const auto [free, total] = ds::cuda::mem_get_info(gpu);
  const std::optional<int> percent = ds::cuda::utilization(gpu);

  return fmt::format("memory {:.2f} of {:.2f} GiB, utilisation {}",
                     static_cast<double>(total - free) / gib, static_cast<double>(total) / gib,
                     percent ? fmt::format("{}%", *percent) : "absent (no figure from NVML)");
}

/// Reading a GPU's free memory creates a context on it, so if one GPU is requested, the others are
/// not queried.
std::vector<ds::Device> gpus_to_watch(const std::string& request, ds::Device chosen) {
  if (chosen.is_cpu()) return {};
  if (request != "auto") return {chosen};

  const int count = ds::cuda::device_count();
  std::vector<ds::Device> gpus;
  gpus.reserve(static_cast<std::size_t>(count));
  for (int index = 0; index < count; ++index) gpus.emplace_back(ds::DeviceType::cuda, index);
  return gpus;
}

void watch(const std::vector<ds::Device>& gpus, const Options& options) {
  if (gpus.empty()) return fmt::print("There is no GPU to watch\n");

  for (std::int64_t reading = 0; options.count == 0 || reading < options.count; ++reading) {
    if (reading > 0) std::this_thread::sleep_for(std::chrono::milliseconds{options.interval});
    for (const ds::Device gpu : gpus) {
      try {
        fmt::print("{:<8}{}\n", gpu, usage_of(gpu));
      } catch (const ds::Error& error) {
        // An error from a full or busy GPU must not stop the others from being listed.
        fmt::print("{:<8}{}\n", gpu, error.what());
      }
    }
    std::fflush(stdout);
  }
}

void report(const Options& options) {
  if (options.json && options.watch) throw example::UsageError("--json cannot go with --watch");
  if (options.count > 0 && !options.watch) throw example::UsageError("--count needs --watch");

  const ds::Device device = ds::select_device(options.device);
  const ds::bench::Hardware hardware = ds::bench::hardware({device});
  if (options.json) return fmt::print("{}\n", ds::bench::to_json(hardware));

  fmt::print("{}\nUsing device: {}\n", hardware, device);
  if (options.watch) watch(gpus_to_watch(options.device, device), options);
}

}  // namespace

int main(int argc, char** argv) {
  Options options;
  example::Arguments arguments{"Lists the CPU and the GPUs, and says which is chosen and why."};
  arguments.device(options.device);
  arguments.flag("--json", options.json, "print JSON");
  arguments.flag("--watch", options.watch, "keep printing each GPU's memory and utilisation");
  arguments.option("--count N", options.count, "stop after N readings; 0 never stops", 0);
  arguments.option("--interval MS", options.interval, "milliseconds between readings", 1);

  return arguments.run(argc, argv, [&] { report(options); });
}
