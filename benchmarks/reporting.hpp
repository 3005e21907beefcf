#pragma once

// What `report` and `op_report` share: which devices to compare, and where the figures go.

#include <devsel/bench.hpp>

#include <cstdint>
#include <functional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "arguments.hpp"
#include "figure_file.hpp"

namespace benchmark {

using Floats = devsel::Tensor<float>;

/// A bench::Suite that saves its report after each case, so that a killed run keeps its figures.
class Suite {
 public:
  using Save = std::function<void(const devsel::bench::Report&)>;

  Suite(devsel::bench::Options options, Save save)
      : suite_{std::move(options)}, save_{std::move(save)} {}

  const std::vector<devsel::Device>& devices() const { return suite_.devices(); }
  const devsel::bench::Report& report() const { return suite_.report(); }

  template <class Function, class... Inputs>
  void measure(const devsel::bench::Case& what, Function function, const Inputs&... inputs) {
    suite_.measure(what, std::move(function), inputs...);
    save_(report());
  }

 private:
  devsel::bench::Suite suite_;
  Save save_;
};

/// A value for each device, made ahead so that making it is not timed.
template <class Make>
auto one_each(const Suite& suite, Make make) {
  std::unordered_map<devsel::Device, decltype(make(devsel::Device{}))> values;
  for (const devsel::Device device : suite.devices()) values.emplace(device, make(device));
  return values;
}

/// A classifier with its optimiser.
template <class Model = devsel::nn::Sequential<float>>
class Trainee {
 public:
  /// One on each device, all with the same weights.
  static std::unordered_map<devsel::Device, Trainee> on_each(
      const Suite& suite, const std::function<Model()>& make_model) {
    return one_each(suite, [&](devsel::Device device) {
      devsel::manual_seed(0);
      return Trainee{make_model().to(device)};
    });
  }

  /// Forward, backward and Adam's step. Returns the loss.
  template <class Input>
  Floats step(const Input& x, const devsel::Tensor<std::int64_t>& labels) {
    optimizer_.zero_grad();
    const Floats loss = devsel::cross_entropy(model_(x).flatten(0, -2), labels);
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
    const FigureFile json{"--json", json_};
    const FigureFile svg{"--svg", svg_};
    const auto save = [&](const devsel::bench::Report& report) {
      json.save(to_json(report) + "\n");
      svg.save(to_svg(report) + "\n");
    };
    Suite suite{{devices(), sampling}, save};

    devsel::manual_seed(0);
    measure(suite);
    if (json_ != "-" && svg_ != "-") fmt::print("{}\n", to_table(suite.report()));
    json.finish(to_json(suite.report()) + "\n");
    svg.finish(to_svg(suite.report()) + "\n");
  }

 private:
  std::vector<devsel::Device> devices() const {
    if (device_ == "auto") return {};
    const devsel::Device device = devsel::select_device(device_);
    if (device.is_cpu()) return {device};
    return {devsel::DeviceType::cpu, device};
  }

  std::string device_ = "auto";
  std::string json_;
  std::string svg_;
};

}  // namespace benchmark
