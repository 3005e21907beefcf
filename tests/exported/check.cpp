// Checks each NAME.pt2 in a folder against NAME.safetensors, whose keys reference.py describes.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <filesystem>

#include <devsel/exported.hpp>
#include <devsel/freeze.hpp>
#include <devsel/io.hpp>

#include "arguments.hpp"

namespace ds = devsel;
namespace fs = std::filesystem;

namespace {

constexpr double tolerance = 1e-4;

double largest(const ds::AnyTensor& x) {
  return x.numel() == 0 ? 0 : ds::max(ds::abs(x.detach().to<double>())).item();
}

/// The worst error among some tensors, relative to a scale. Integers must be equal.
struct Worst {
  double error = 0;
  std::string name;

  void compare(const std::string& key, const ds::AnyTensor& actual, const ds::AnyTensor& expected,
               double scale) {
    if (actual.shape() != expected.shape() || actual.dtype() != expected.dtype()) {
      throw ds::Error(fmt::format("{} is {} {}, not {} {}", key, actual.dtype(), actual.shape(),
                                  expected.dtype(), expected.shape()));
    }
    const auto ours = actual.detach().cpu().to<double>();
    const auto theirs = expected.to<double>();
    const auto is_same = (ours == theirs) | (ds::isnan(ours) & ds::isnan(theirs));
    const double gap = largest(ds::where(is_same, 0.0, ours - theirs));
    const double relative =
        gap == 0 ? 0 : gap / (ds::is_floating_point(expected.dtype()) ? scale : 1);
    if (std::isnan(relative) || relative > error)
      *this = {std::isnan(relative) ? INFINITY : relative, key};
  }
};

double largest_finite(const ds::AnyTensor& x) {
  return largest(ds::nan_to_num(x.to<double>(), {.posinf = 0, .neginf = 0}));
}

void compare_outputs(const ds::Outputs& outputs, const ds::StateDict& reference, Worst& worst) {
  const ds::StateDict expected = reference.subset("output.");
  if (outputs.size() != expected.size()) throw ds::Error("it has the wrong number of outputs");
  for (const auto& [position, tensor] : expected) {
    worst.compare("output " + position, outputs[std::stoi(position)], tensor,
                  largest_finite(tensor));
  }
}

/// Some gradients are zero but for rounding, so the scale is the largest of them all.
void compare_gradients(const ds::nn::Exported& model, const ds::Outputs& outputs,
                       const ds::StateDict& reference, Worst& worst) {
  const ds::StateDict expected = reference.subset("grad.");
  if (expected.empty()) return;

  std::vector<ds::Tensor<double>> terms;
  for (const auto& [position, seed] : reference.subset("seed.")) {
    const auto output = outputs[std::stoi(position)].to<double>();
    terms.push_back(ds::sum(output * seed.to<double>().to(output.device())));
  }
  if (const auto total = ds::sum(ds::stack(terms)); total.requires_grad()) total.backward();

  double scale = 0;
  for (const auto& [name, gradient] : expected) scale = std::max(scale, largest_finite(gradient));
  ds::StateDict parameters;
  for (const auto& [name, parameter] : model.named_parameters()) parameters.set(name, parameter);
  for (const auto& [name, gradient] : expected) {
    if (gradient.numel() == 0) continue;  // PyTorch saves all empty tensors as one.
    const ds::AnyTensor actual = parameters.at(name).grad();
    if (!actual.defined() && largest(gradient) == 0) continue;
    if (!actual.defined()) throw ds::Error(name + " has no gradient");
    worst.compare("the gradient of " + name, actual, gradient, scale);
  }
}

/// Its floats whose keys start with `spoilt` are made wrong by a thousandth.
ds::StateDict load_reference(const fs::path& program, const std::string& spoilt) {
  ds::StateDict reference =
      ds::io::load_safetensors(fs::path{program}.replace_extension(".safetensors"));
  for (const auto& [key, tensor] : reference) {
    if (!spoilt.empty() && key.starts_with(spoilt) && tensor.dtype() == ds::DType::float32)
      tensor.as<float>().mul_(1.001);
  }
  return reference;
}

std::vector<ds::AnyTensor> inputs_in(const ds::StateDict& reference, ds::Device device) {
  const ds::StateDict given = reference.subset("input.");
  std::vector<ds::AnyTensor> inputs;
  while (inputs.size() < given.size())
    inputs.push_back(given.at(std::to_string(inputs.size())).to(device));
  return inputs;
}

/// The plan for the inputs' shapes is traced with other values.
Worst check_frozen(const fs::path& program, const ds::StateDict& reference, ds::Device device) {
  const std::vector<ds::AnyTensor> inputs = inputs_in(reference, device);
  auto frozen =
      ds::freeze(ds::load_exported(program, device), ds::load_example_inputs(program, device));
  std::vector<ds::AnyTensor> reversed;
  reversed.reserve(inputs.size());
  for (const ds::AnyTensor& input : inputs)
    reversed.push_back(input.dim() == 0 || input.dtype() != ds::DType::float32
                           ? input
                           : ds::flip(input.as<float>(), -1));
  frozen(reversed);

  Worst worst;
  compare_outputs(frozen(inputs), reference, worst);
  return worst;
}

Worst check(const fs::path& program, const ds::StateDict& reference, ds::Device device) {
  const ds::nn::Exported model = ds::load_exported(program, device);
  const std::vector<ds::AnyTensor> inputs = inputs_in(reference, device);

  ds::manual_seed(0);
  std::optional<ds::NoGrad> no_grad;
  if (reference.subset("grad.").empty()) no_grad.emplace();
  const ds::Outputs outputs = model(inputs);

  Worst worst;
  compare_outputs(outputs, reference, worst);
  compare_gradients(model, outputs, reference, worst);
  for (const auto& [name, buffer] : model.named_buffers()) {
    if (!reference.contains("buffer." + name)) continue;
    const ds::AnyTensor expected = reference.at("buffer." + name);
    worst.compare(name, buffer, expected, largest_finite(expected));
  }
  return worst;
}

enum class Outcome : std::uint8_t { agrees, differs, fails, not_frozen };

/// Prints a line for the model.
Outcome report(const fs::path& program, const std::string& spoilt, ds::Device device,
               bool freezes) {
  fmt::print("{:28}", program.stem().string());
  try {
    const auto [error, name] =
        (freezes ? check_frozen : check)(program, load_reference(program, spoilt), device);
    fmt::print("{:.1e}{}\n", error, error <= tolerance ? "" : "  DIFFERS in " + name);
    return error <= tolerance ? Outcome::agrees : Outcome::differs;
  } catch (const ds::Error& error) {
    const bool is_refused = std::string_view{error.what()}.starts_with("freeze: ");
    fmt::print("{}: {}\n", is_refused ? "refused" : "FAILED", error.what());
    return is_refused ? Outcome::not_frozen : Outcome::fails;
  }
}

}  // namespace

int main(int argc, char** argv) {
  std::string folder;
  std::string request = "auto";
  std::string spoilt;
  bool freezes = false;

  example::Arguments arguments{
      "Compares exported models' outputs, gradients and buffers with PyTorch's."};
  arguments.positional("FOLDER", folder, "what export.py wrote");
  arguments.device(request);
  arguments.option("--spoil PART", spoilt,
                   "make each reference's output, grad or buffer wrong, to test this program");

  arguments.flag("--frozen", freezes, "check the outputs of each model that can be frozen");

  return arguments.run(argc, argv, [&] {
    const ds::Device device = ds::select_device(request);
    std::set<fs::path> programs;
    for (const fs::directory_entry& entry : fs::directory_iterator{folder}) {
      if (entry.path().extension() == ".pt2") programs.insert(entry.path());
    }

    if (programs.empty()) throw ds::Error(folder + " has no .pt2 file");

    std::map<Outcome, std::size_t> counts;
    for (const fs::path& program : programs) ++counts[report(program, spoilt, device, freezes)];
    fmt::print("{} of {} models agree on {}, within {} of the largest value\n",
               counts[Outcome::agrees], programs.size(), device, tolerance);
    if (counts[Outcome::differs] + counts[Outcome::fails] > 0) {
      throw ds::Error(fmt::format("{} differ from PyTorch, and {} cannot run",
                                  counts[Outcome::differs], counts[Outcome::fails]));
    }
  });
}
