#pragma once

// What `report` and `op_report` share: which devices to compare, and where the figures go.

#include <devsel/bench.hpp>

#include <cstdint>
#include <fstream>
#include <functional>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "arguments.hpp"

namespace benchmark {

using devsel::bench::Suite;
using Floats = devsel::Tensor<float>;

/// A value for each device, made ahead so that making it is not timed.
template <class Make>
auto one_each(const Suite& suite, Make make) {
  std::unordered_map<devsel::Device, decltype(make(devsel::Device{}))> values;
  for (const devsel::Device device : suite.devices()) values.emplace(device, make(device));
  return values;
}

/// A classifier with its optimiser.
class Trainee {
 public:
  using Model = devsel::nn::Sequential<float>;

  /// One on each device, all with the same weights.
  static std::unordered_map<devsel::Device, Trainee> on_each(
      const Suite& suite, const std::function<Model()>& make_model) {
    return one_each(suite, [&](devsel::Device device) {
      devsel::manual_seed(0);
      return Trainee{make_model().to(device)};
    });
  }

  /// Forward, backward and Adam's step. Returns the loss.
  Floats step(const Floats& x, const devsel::Tensor<std::int64_t>& labels) {
    optimizer_.zero_grad();
    const Floats loss = devsel::cross_entropy(model_(x), labels);
    loss.backward();
    optimizer_.step();
    return loss.detach();
  }

 private:
  explicit Trainee(Model model) : model_(std::move(model)) {}

  Model model_;
  devsel::optim::Adam optimizer_{model_.parameters()};
};

/// The command line's choice of devices and of files.
class Reporting {
 public:
  void add_options(example::Arguments& arguments) {
    arguments.device(device_);
    arguments.option("--json FILE", json_, "write the figures; - is standard output");
    arguments.option("--svg FILE", svg_, "write a chart; - is standard output");
  }

  void run(const devsel::bench::Sampling& sampling,
           const std::function<void(Suite&)>& measure) const {
    Suite suite{{devices(), sampling}};

    // Better to learn of a bad path now than after the run.
    write(json_, "", std::ios::app);
    write(svg_, "", std::ios::app);

    devsel::manual_seed(0);
    measure(suite);
    if (json_ != "-" && svg_ != "-") fmt::print("{}\n", to_table(suite.report()));
    write(json_, to_json(suite.report()) + "\n", std::ios::trunc);
    write(svg_, to_svg(suite.report()) + "\n", std::ios::trunc);
  }

 private:
  std::vector<devsel::Device> devices() const {
    if (device_ == "auto") return {};
    const devsel::Device device = devsel::select_device(device_);
    if (device.is_cpu()) return {device};
    return {devsel::DeviceType::cpu, device};
  }

  /// "-" is standard output, and no name is nowhere.
  static void write(const std::string& path, const std::string& text, std::ios::openmode mode) {
    if (path.empty()) return;
    if (path == "-") return fmt::print("{}", text);

    std::ofstream file{path, mode};
    if (!(file << text << std::flush)) throw std::runtime_error("cannot write \"" + path + "\"");
  }

  std::string device_ = "auto";
  std::string json_;
  std::string svg_;
};

}  // namespace benchmark
