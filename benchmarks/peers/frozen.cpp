// Frozen models against ONNX Runtime and OpenVINO. export_for_engines.py describes the models.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

#include <devsel/exported.hpp>
#include <devsel/freeze.hpp>
#include <devsel/io.hpp>

#include "arena.hpp"

namespace peers {
namespace {

namespace ds = devsel;

const std::filesystem::path& folder() {
  static const std::filesystem::path path{DEVSEL_ENGINE_MODELS};
  return path;
}

/// It must give PyTorch's result.
ds::Frozen<ds::Outputs> frozen_model(const std::string& name) {
  const auto file = folder() / (name + ".pt2");
  const std::vector<ds::AnyTensor> inputs = ds::load_example_inputs(file);
  auto model = ds::freeze(ds::load_exported(file), inputs);

  const auto expected = ds::io::load_npz(folder() / (name + ".npz")).get<float>("expected");
  const float error =
      (max(abs(model(inputs).get<float>(0) - expected)) / max(abs(expected))).item();
  if (!(error <= 1e-4F)) throw std::runtime_error(fmt::format("{} is out by {}", name, error));
  return model;
}

/// Feeds the state back, as an audio callback would.
void process_block(ds::FrozenBase& stream) {
  stream.run();
  for (const std::size_t part : {1U, 2U})
    stream.input<float>(part).copy_(stream.output<float>(part));
}

void print_worst_block(ds::FrozenBase& stream) {
  std::vector<double> times(1'000'000);
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    process_block(stream);
    time =
        std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(times);
  fmt::print("  of a million blocks: median {:.1f} µs, 99.99% within {:.0f} µs, worst {:.0f} µs\n",
             times[500'000], times[999'899], times.back());
}

}  // namespace

void compare_frozen(Arena& arena) {
  std::vector<std::string> names{"resnet18-1",   "resnet18-8", "resnet50-1",  "resnet50-8",
                                 "efficientnet", "vit",        "minilm-1x16", "minilm-1x128",
                                 "minilm-32x64", "whisper",    "stream"};
  std::erase_if(names, [&](const std::string& name) { return !arena.wants("frozen " + name); });
  if (names.empty()) return;
  Worker{{arena.options.python, DEVSEL_EXPORT_FOR_ENGINES, folder()}}.contender("");

  std::vector<double> ratios;
  for (const std::string& name : names) {
    const auto engine = [&](const char* which) {
      return Worker{{arena.options.python, DEVSEL_ENGINE_WORKER, which,
                     std::to_string(arena.options.threads), folder()}};
    };
    Worker onnx_runtime = engine("onnxruntime");
    Worker openvino = engine("openvino");
    auto model = frozen_model(name);

    if (name == "stream") {
      model.set_num_threads(1);
      arena.run("frozen stream", {in_this_process("devsel", [&] { process_block(model); }),
                                  onnx_runtime.contender(name), openvino.contender(name),
                                  arena.libtorch.tuned.contender(name)});
      print_worst_block(model);
      continue;
    }
    const std::vector<Comparison> results =
        arena.run("frozen " + name, {in_this_process("devsel", [&] { model.run(); }),
                                     onnx_runtime.contender(name), openvino.contender(name)});
    ratios.push_back(std::min(results[0].speedup.median, results[1].speedup.median));
  }

  if (ratios.size() < 2) return;
  double mean = 1;
  for (const double ratio : ratios) mean *= std::pow(ratio, 1 / static_cast<double>(ratios.size()));
  fmt::print("  against the faster engine: geometric mean {:.2f}, least {:.2f}\n", mean,
             std::ranges::min(ratios));
}

}  // namespace peers
