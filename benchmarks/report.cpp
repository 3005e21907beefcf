// The CPU against each GPU, over a range of sizes. docs/benchmarking.md gives the method.
// pytorch_twins.py has a twin of each case, which it finds by name.

#include <devsel/bench.hpp>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "arguments.hpp"
#include "reporting.hpp"

namespace ds = devsel;

namespace benchmark {
namespace {

using Sizes = std::vector<std::int64_t>;

struct Options {
  bool quick = false;
  bool smoke = false;
  std::string only;
};

/// How much to measure.
struct Plan {
  Sizes matrix_sizes;
  Sizes batch_sizes;
  Sizes element_counts;
  std::int64_t features;
  std::int64_t samples;
  ds::bench::Sampling sampling;
};

Plan plan_for(const Options& options) {
  if (options.quick && options.smoke) throw example::UsageError("--quick cannot go with --smoke");
  if (options.smoke) {
    return {.matrix_sizes = {8, 16},
            .batch_sizes = {2, 8},
            .element_counts = {256, 1024},
            .features = 16,
            .samples = 16,
            .sampling = {.warmup = 0, .min_samples = 2, .min_seconds = 0}};
  }
  if (options.quick) {
    return {.matrix_sizes = {64, 256, 1024},
            .batch_sizes = {16, 128, 1024},
            .element_counts = {1 << 14, 1 << 18, 1 << 22},
            .features = 1024,
            .samples = 4096,
            .sampling = {.warmup = 1, .min_samples = 3, .min_seconds = 0.05}};
  }
  return {.matrix_sizes = {16, 32, 64, 128, 256, 512, 1024, 2048, 4096},
          .batch_sizes = {1, 4, 16, 64, 256, 1024, 4096},
          .element_counts = {1 << 10, 1 << 13, 1 << 16, 1 << 19, 1 << 22, 1 << 25},
          .features = 1024,
          .samples = 16384,
          .sampling = {}};
}

double real(std::int64_t count) { return static_cast<double>(count); }
double bytes_of(const Floats& x) { return static_cast<double>(x.nbytes()); }

void measure_matmul(Suite& suite, std::int64_t n) {
  const auto multiply = [](ds::Device, const Floats& a, const Floats& b) { return matmul(a, b); };
  suite.measure({"matmul, float32 [n, n]", n, "n", 2 * real(n * n * n), "FLOP"}, multiply,
                ds::randn({n, n}), ds::randn({n, n}));
}

/// The weights stay on their device, as a model's do. Only the batch is transferred.
void measure_linear(Suite& suite, std::int64_t batch, std::int64_t features) {
  const Floats weight = ds::randn({features, features});
  const Floats bias = ds::randn({features});
  const auto weights = one_each(suite, [&](ds::Device device) { return weight.to(device); });
  const auto biases = one_each(suite, [&](ds::Device device) { return bias.to(device); });

  const auto forward = [&](ds::Device device, const Floats& x) {
    return ds::linear(x, weights.at(device), biases.at(device));
  };
  suite.measure({fmt::format("linear, {0} to {0} features", features), batch, "batch",
                 2 * real(batch * features * features), "FLOP"},
                forward, ds::randn({batch, features}));
}

void measure_training(Suite& suite, std::int64_t batch, std::int64_t features) {
  using Linear = ds::nn::Linear<float>;
  constexpr std::int64_t classes = 10;
  const std::int64_t first = features / 4;
  const std::int64_t second = features / 8;

  auto trainees = Trainee<>::on_each(suite, [&]() -> ds::nn::Sequential<float> {
    return {Linear{features, first}, ds::nn::ReLU{}, Linear{first, second}, ds::nn::ReLU{},
            Linear{second, classes}};
  });
  const auto step = [&](ds::Device device, const Floats& x, const ds::Tensor<std::int64_t>& y) {
    return trainees.at(device).step(x, y);
  };
  const std::string name =
      fmt::format("training step, {}-{}-{}-{} with Adam", features, first, second, classes);
  suite.measure({name, batch, "batch", real(batch), "samples"}, step, ds::randn({batch, features}),
                ds::arange<std::int64_t>(batch) % classes);
}

void measure_elementwise(Suite& suite, std::int64_t count) {
  const Floats x = ds::randn({count});
  const auto add = [](ds::Device, const Floats& a, const Floats& b) { return a + b; };
  const auto gelu = [](ds::Device, const Floats& a) { return ds::gelu(a); };

  suite.measure({"add", count, "elements", 3 * bytes_of(x), "B"}, add, x, ds::randn({count}));
  suite.measure({"gelu", count, "elements", 2 * bytes_of(x), "B"}, gelu, x);
}

ds::bench::Case transfer(const std::string& name, const Floats& x) {
  return {.name = name,
          .size = static_cast<std::int64_t>(x.nbytes()),
          .size_name = "bytes",
          .work = bytes_of(x),
          .unit = "B",
          .tolerance = 0,
          .is_transfer = true};
}

void measure_upload(Suite& suite, const std::string& name, const Floats& host) {
  const auto upload = [&](ds::Device device) {
    return ds::empty(host.shape(), device).copy_(host);
  };
  suite.measure(transfer(name, host), upload);
}

void measure_download(Suite& suite, const std::string& name, std::int64_t count, bool is_pinned) {
  // With one target for all, a device that copied nothing would still agree with the CPU.
  const auto targets = one_each(suite, [&](ds::Device) {
    return is_pinned ? ds::zeros({count}).pin_memory() : ds::zeros({count});
  });
  const auto download = [&](ds::Device device, const Floats& x) {
    return targets.at(device).copy_(x);
  };

  const Floats source = ds::randn({count});
  suite.measure(transfer(name, source), download, source);
}

/// On the CPU, each of these is a copy within the host's memory.
void measure_copies(Suite& suite, std::int64_t count) {
  // With no GPU nothing is pinned, and the four would be one and the same.
  if (suite.devices().size() == 1) {
    measure_upload(suite, "copy within the host", ds::randn({count}));
    return;
  }
  measure_upload(suite, "upload, pageable", ds::randn({count}));
  measure_upload(suite, "upload, pinned", ds::randn({count}).pin_memory());
  measure_download(suite, "download, pageable", count, /*is_pinned=*/false);
  measure_download(suite, "download, pinned", count, /*is_pinned=*/true);
}

void measure_loader(Suite& suite, std::int64_t batch, const ds::Shape& dataset) {
  const Floats samples = ds::rand(dataset);
  const auto epoch = [&](ds::Device device) {
    ds::data::DataLoader loader{ds::data::TensorDataset{samples},
                                {.batch_size = batch,
                                 .shuffle = true,
                                 .pin_memory = device.is_cuda(),
                                 .device = device,
                                 .seed = 0}};
    Floats last;
    for (auto& [x] : loader) last = x;
    return last;
  };

  ds::bench::Case what = transfer(fmt::format("loader, an epoch of {}", samples.shape()), samples);
  what.size = batch;
  what.size_name = "batch";
  suite.measure(what, epoch);
}

struct Group {
  std::string name;
  Sizes sizes;
  std::function<void(Suite&, std::int64_t size)> measure;
};

std::vector<Group> groups_of(const Plan& plan) {
  const auto with = [](auto measure, auto extra) {
    return [=](Suite& suite, std::int64_t size) { measure(suite, size, extra); };
  };
  return {
      {"matmul", plan.matrix_sizes, measure_matmul},
      {"linear", plan.batch_sizes, with(measure_linear, plan.features)},
      {"training", plan.batch_sizes, with(measure_training, plan.features)},
      {"elementwise", plan.element_counts, measure_elementwise},
      {"copies", plan.element_counts, measure_copies},
      {"loader", plan.batch_sizes, with(measure_loader, ds::Shape{plan.samples, plan.features})}};
}

std::vector<Group> chosen(const std::vector<Group>& all, const std::string& names) {
  if (names.empty()) return all;

  std::vector<Group> groups;
  for (const std::string& name : example::comma_separated(names)) {
    const auto group =
        std::find_if(all.begin(), all.end(), [&](const Group& each) { return each.name == name; });
    if (group == all.end()) throw example::UsageError("--only: there is no group \"" + name + '"');
    groups.push_back(*group);
  }
  return groups;
}

void report(const Options& options, const Reporting& reporting) {
  const Plan plan = plan_for(options);
  const std::vector<Group> groups = chosen(groups_of(plan), options.only);

  reporting.run(plan.sampling, [&](Suite& suite) {
    for (const Group& group : groups) {
      for (const auto size : ds::data::progress(group.sizes, group.name))
        group.measure(suite, size);
    }
  });
}

}  // namespace
}  // namespace benchmark

int main(int argc, char** argv) {
  example::Arguments arguments{"Compares the CPU with each GPU, or with the one that is named."};
  benchmark::Reporting reporting;
  reporting.add_options(arguments);

  benchmark::Options options;
  arguments.flag("--quick", options.quick, "take a few seconds");
  arguments.flag("--smoke", options.smoke, "use tiny sizes, only to show that everything runs");
  arguments.option("--only A,B", options.only,
                   "some of matmul, linear, training, elementwise, copies and loader");

  return arguments.run(argc, argv, [&] { benchmark::report(options, reporting); });
}
