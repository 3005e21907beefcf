#pragma once

#include <string>
#include <vector>

#include <devsel/tensor/state_dict.hpp>

namespace devsel {
namespace nn {

/// The keys that a non-strict load_state_dict passed over.
struct IncompatibleKeys {
  std::vector<std::string> missing_keys;
  std::vector<std::string> unexpected_keys;
};

}  // namespace nn

namespace detail {

/// Why `source` cannot be loaded into `target`; empty if it can.
inline std::string misfit(const std::string& name, const AnyTensor& target,
                          const AnyTensor& source) {
  if (source.shape() != target.shape()) {
    return fmt::format("\"{}\" has shape {} in the file and {} in the model", name, source.shape(),
                       target.shape());
  }
  const bool both_floats = is_floating_point(source.dtype()) && is_floating_point(target.dtype());
  if (source.dtype() == target.dtype() || both_floats) return {};
  return fmt::format("\"{}\" is {} in the file and {} in the model", name, source.dtype(),
                     target.dtype());
}

inline void check_loadable(const StateDict& model, const StateDict& state,
                           const nn::IncompatibleKeys& fatal) {
  std::string problems;
  const auto add = [&](const std::string& problem) {
    if (!problem.empty()) problems += (problems.empty() ? "" : "; ") + problem;
  };

  for (const auto& [name, target] : model) {
    if (state.contains(name)) add(misfit(name, target, state.at(name)));
  }
  for (const std::string& name : fatal.missing_keys)
    add('"' + name + "\" is missing from the file");
  for (const std::string& name : fatal.unexpected_keys) add('"' + name + "\" is not in the model");
  if (!problems.empty()) fail<ShapeError>("load_state_dict: {}", problems);
}

inline AnyTensor with_dtype(const AnyTensor& tensor, DType dtype) {
  if (tensor.dtype() == dtype) return tensor;
  if (dtype == DType::float32) return tensor.as<double>().to<float>();
  return tensor.as<float>().to<double>();
}

/// Copies `state` into the tensors of `model`, once it is known that all of it fits.
inline nn::IncompatibleKeys load_into(const StateDict& model, const StateDict& state, bool strict) {
  nn::IncompatibleKeys keys;
  for (const auto& [name, tensor] : model) {
    if (!state.contains(name)) keys.missing_keys.push_back(name);
  }
  for (const auto& [name, tensor] : state) {
    if (!model.contains(name)) keys.unexpected_keys.push_back(name);
  }
  check_loadable(model, state, strict ? keys : nn::IncompatibleKeys{});

  const NoGrad no_grad;
  for (const auto& [name, target] : model) {
    if (state.contains(name)) target.copy_(with_dtype(state.at(name), target.dtype()));
  }
  return keys;
}

}  // namespace detail
}  // namespace devsel
