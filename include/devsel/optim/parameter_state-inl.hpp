#pragma once

#include <string_view>

#include <devsel/optim/parameter_state.hpp>

namespace devsel::optim {

DEVSEL_INLINE AnyTensor ParameterState::moment(std::string_view name) {
  for (auto& [own_name, values] : moments) {
    if (own_name == name) return values = values.to(parameter.device());
  }
  detail::fail<Error>(
      "moment: there is no \"{}\"; list it among the moments in the optimiser's constructor", name);
}

DEVSEL_INLINE AnyTensor ParameterState::ensure_moment(std::string_view name) {
  for (const auto& [own_name, values] : moments) {
    if (own_name == name) return moment(name);
  }

  const detail::Handle zeros =
      detail::allocate("optimizer", parameter.shape(), parameter.dtype(), parameter.device());
  detail::fill_with_float("optimizer", *zeros, 0);
  return moments.emplace_back(name, zeros).second;
}

}  // namespace devsel::optim
