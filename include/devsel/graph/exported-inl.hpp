#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <devsel/core/instantiate.hpp>
#include <devsel/graph/exported.hpp>
#include <devsel/graph/interpreter.hpp>
#include <devsel/graph/passes/narrow_weights.hpp>
#include <devsel/graph/pt2/package.hpp>
#include <devsel/platform/utf8_path.hpp>

namespace devsel {
namespace detail::graph {

/// A number becomes a tensor of one element.
DEVSEL_INLINE AnyTensor as_output(const Value& value, Device device) {
  if (const auto* flag = value.get_if<bool>()) return full<bool>({}, *flag, device);
  if (const auto* integer = value.get_if<std::int64_t>())
    return full<std::int64_t>({}, *integer, device);
  if (const auto* real = value.get_if<double>()) return full<double>({}, *real, device);
  return read<AnyTensor>(value);
}

DEVSEL_INLINE Observer observer_for(const std::function<void(const nn::Exported::Step&)>& watch) {
  if (!watch) return {};
  return [&watch](const Node& node, std::span<const Value> results) {
    nn::Exported::Step step{node.target, node.source, {}};
    for (const Value& result : results) {
      if (const auto* tensor = result.get_if<AnyTensor>()) step.results.push_back(*tensor);
    }
    if (!step.results.empty()) watch(step);
  };
}

}  // namespace detail::graph

namespace nn {

DEVSEL_INLINE Exported::Exported(std::shared_ptr<const detail::graph::Program> program,
                                 std::vector<AnyTensor> weights)
    : program_{std::move(program)}, weights_{std::move(weights)} {
  train();
}

DEVSEL_INLINE const detail::graph::Program& Exported::program() const {
  if (program_ == nullptr) throw Error("Exported: the model has been moved from");
  return *program_;
}

DEVSEL_INLINE Outputs Exported::forward(const std::vector<AnyTensor>& inputs,
                                        const std::function<void(const Step&)>& watch) const {
  namespace graph = detail::graph;
  const graph::Signature& signature = program().signature;
  signature.check(inputs);

  // A model with no weights runs where its inputs are.
  std::optional<Device> device;
  if (!weights_.empty()) device = weights_.front().device();

  std::vector<graph::Value> values(weights_.begin(), weights_.end());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (signature.inputs[i].is_number) {
      values.push_back(graph::number_in(inputs[i]));
      continue;
    }
    if (!device) device = inputs[i].device();
    if (inputs[i].device() != *device) {
      detail::fail<DeviceError>(
          "Exported: the input \"{}\" is on {}, but the model runs on {}; move it with .to(device)",
          signature.inputs[i].name, inputs[i].device(), *device);
    }
    values.emplace_back(inputs[i]);
  }

  const Device where = device.value_or(get_default_device());
  std::vector<AnyTensor> outputs;
  for (const graph::Value& value :
       graph::run(program_->graph, std::move(values), where, graph::observer_for(watch))) {
    outputs.push_back(graph::as_output(value, where));
  }
  return {program_->output_names, std::move(outputs)};
}

DEVSEL_INLINE std::map<std::string, std::size_t> Exported::op_counts() const {
  std::map<std::string, std::size_t> counts;
  for_each_node(program().graph, [&](const detail::graph::Node& node) {
    if (!node.target.empty()) ++counts[node.target];
  });
  return counts;
}

DEVSEL_INLINE bool Exported::has_dynamic_sizes() const {
  return std::ranges::any_of(program().signature.inputs, [](const detail::graph::Input& input) {
    return std::ranges::any_of(input.sizes, [](const detail::graph::Size& size) {
      return !size.variable.empty() || !size.offset;
    });
  });
}

DEVSEL_INLINE Exported Exported::snapshot() const {
  std::map<const detail::TensorState*, AnyTensor> copies;
  std::vector<AnyTensor> weights;
  for (const AnyTensor& weight : weights_) {
    AnyTensor& copy = copies[handle_of(weight).get()];
    if (!copy.defined()) copy = weight.detach().clone();
    if (is_floating_point(copy.dtype())) copy.requires_grad_(false);
    weights.push_back(copy);
  }
  return {program_, std::move(weights)};
}

DEVSEL_INLINE void Exported::members(Members& members) {
  using enum detail::graph::Weight::Kind;
  for (std::size_t i = 0; i < weights_.size(); ++i) {
    const detail::graph::Weight& weight = program_->weights[i];
    if (weight.kind == parameter) {
      members.parameter(weight.name, weights_[i]);
    } else {
      members.buffer(weight.name, weights_[i], {.persistent = weight.kind == buffer});
    }
    if (weight.narrowed) members.converted(weight.name, *weight.narrowed);
  }
}

DEVSEL_INLINE std::string Exported::extra_repr() const {
  std::string text = program().signature.inputs_str();
  for (std::size_t i = 0; i < program_->output_names.size(); ++i)
    text += fmt::format("output {}: {}\n", program_->output_names[i], program_->output_types[i]);
  text += program_->signature.conditions_str();

  std::int64_t numbers = 0;
  for (const AnyTensor& parameter : parameters()) numbers += parameter.numel();
  std::size_t ops = 0;
  for (const auto& [target, count] : op_counts()) ops += count;
  const auto narrowed = std::ranges::count_if(
      program_->weights, [](const auto& weight) { return weight.narrowed.has_value(); });
  if (narrowed > 0) text += fmt::format("{} narrow matrices, ", narrowed);
  return text + fmt::format("{} parameters and {} ops, for {}", numbers, ops,
                            program_->training_node ? "training" : "evaluation");
}

DEVSEL_INLINE bool Exported::mode_after(bool requested) const {
  const std::optional<std::string>& node = program().training_node;
  if (node && !requested) {
    detail::fail<Error>(
        "eval: the model was exported for training, and its mode is fixed; export it again after "
        "model.eval()\n  in {}",
        *node);
  }
  return node.has_value();
}

}  // namespace nn

DEVSEL_INLINE nn::Exported load_exported(const std::filesystem::path& path, Device device) {
  const detail::graph::pt2::Package package{"load_exported", path};
  auto program = std::make_shared<const detail::graph::Program>(package.read_program());
  std::vector<AnyTensor> weights = package.read_weights(*program, detail::resolve(device));
  return {std::move(program), std::move(weights)};
}

namespace detail::graph {

template <class Stored>
nn::Exported load_narrowed(const std::filesystem::path& path, Device device) {
  const pt2::Package package{"load_exported", path};
  auto program = std::make_shared<Program>(package.read_program());

  const std::vector<Use> uses = uses_of_slots(program->graph);
  std::vector<AnyTensor> weights =
      package.read_weights(*program, resolve(device), [&](const auto& positions, auto& tensors) {
        narrow_if_matrix<Stored>(*program, uses, positions, tensors);
      });
  if (std::ranges::none_of(program->weights,
                           [](const Weight& weight) { return weight.narrowed.has_value(); })) {
    fail<Error>(
        "load_exported: {} has no weight that only linear layers and embeddings read, so none can "
        "be narrowed; if it was saved after run_decompositions(), leave that out",
        detail::to_utf8(path));
  }
  return {std::move(program), std::move(weights)};
}

DEVSEL_INSTANTIATE(load_narrowed<Half>);
DEVSEL_INSTANTIATE(load_narrowed<BFloat16>);
DEVSEL_INSTANTIATE(load_narrowed<std::uint8_t>);

}  // namespace detail::graph

DEVSEL_INLINE std::vector<AnyTensor> load_example_inputs(const std::filesystem::path& path,
                                                         Device device) {
  const detail::graph::pt2::Package package{"load_example_inputs", path};
  return package.read_example_inputs(package.read_program(), detail::resolve(device));
}

}  // namespace devsel
