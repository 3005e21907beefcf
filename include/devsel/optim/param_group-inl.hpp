#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include <devsel/optim/param_group.hpp>

namespace devsel::optim {

DEVSEL_INLINE bool ParamGroup::contains(std::string_view name) const {
  return std::any_of(options_.begin(), options_.end(),
                     [&](const Option& option) { return option.name == name; });
}

DEVSEL_INLINE std::size_t ParamGroup::position(std::string_view name) const {
  for (std::size_t i = 0; i < options_.size(); ++i) {
    if (options_[i].name == name) return i;
  }

  std::string names;
  for (const Option& option : options_) names.append(names.empty() ? "" : ", ").append(option.name);
  detail::fail<Error>("param_groups: there is no option \"{}\"; this optimiser has {}", name,
                      names);
}

}  // namespace devsel::optim
