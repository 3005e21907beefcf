#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <devsel/tensor/loading.hpp>
#include <devsel/tensor/state_dict.hpp>

namespace devsel::detail {

inline std::vector<std::string> keys_only_in(const StateDict& one, const StateDict& other) {
  std::vector<std::string> keys;
  for (const auto& [name, tensor] : one) {
    if (!other.contains(name)) keys.push_back(name);
  }
  return keys;
}

DEVSEL_INLINE IncompatibleKeys check_loadable(const StateDict& own, const StateDict& state,
                                              bool strict, std::string_view owner) {
  std::string problems;
  const auto add = [&](const std::string& name, const std::string& problem) {
    problems += fmt::format("{}\"{}\" {}", problems.empty() ? "" : "; ", name, problem);
  };

  for (const auto& [name, target] : own) {
    if (!state.contains(name)) continue;
    check_writable("load_state_dict", handle_of(target));

    const AnyTensor source = state.at(name);
    const bool both_floats = is_floating_point(source.dtype()) && is_floating_point(target.dtype());

    if (source.shape() != target.shape()) {
      add(name, fmt::format("has shape {} in the state dict and {} in {}", source.shape(),
                            target.shape(), owner));
    } else if (source.dtype() != target.dtype() && !both_floats) {
      add(name, fmt::format("is {} in the state dict and {} in {}", source.dtype(), target.dtype(),
                            owner));
    }
  }

  IncompatibleKeys keys{keys_only_in(own, state), keys_only_in(state, own)};
  if (strict) {
    for (const auto& name : keys.missing_keys) add(name, "is missing from the state dict");
    for (const auto& name : keys.unexpected_keys) add(name, fmt::format("is not in {}", owner));
  }
  if (!problems.empty()) fail<ShapeError>("load_state_dict: {}", problems);
  return keys;
}

DEVSEL_INLINE AnyTensor with_dtype(const AnyTensor& tensor, DType dtype) {
  if (tensor.dtype() == dtype) return tensor;

  using Types = Concat<FloatTypes, HalfTypes>;
  Tensor<float> floats;
  AnyTensor result;
  visit_dtype<Types>(tensor.dtype(),
                     [&]<class T>() { floats = tensor.as<T>().template to<float>(); });
  visit_dtype<Types>(dtype, [&]<class T>() { result = floats.to<T>(); });
  return result;
}

DEVSEL_INLINE void load_into(const StateDict& own, const StateDict& state) {
  const NoGrad no_grad;
  for (const auto& [name, target] : own) {
    if (state.contains(name)) target.copy_(with_dtype(state.at(name), target.dtype()));
  }
}

}  // namespace devsel::detail
