#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <devsel/tensor/state_dict.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel {

DEVSEL_INLINE StateDict::StateDict(std::initializer_list<Entry> entries) {
  for (const auto& [name, tensor] : entries) set(name, tensor);
}

DEVSEL_INLINE void StateDict::set(const std::string& name, AnyTensor tensor) {
  if (!tensor.defined()) detail::fail<Error>("StateDict: \"{}\" is an undefined tensor", name);

  const auto [place, is_new] = positions_.try_emplace(name, entries_.size());
  if (is_new) entries_.emplace_back(name, AnyTensor{});
  entries_[place->second].second = std::move(tensor);
}

DEVSEL_INLINE bool StateDict::erase(std::string_view name) {
  const auto place = positions_.find(name);
  if (place == positions_.end()) return false;

  const std::size_t gap = place->second;
  positions_.erase(place);
  entries_.erase(entries_.begin() + static_cast<std::ptrdiff_t>(gap));
  for (auto& [other, position] : positions_) position -= position > gap ? 1 : 0;
  return true;
}

DEVSEL_INLINE AnyTensor StateDict::at(std::string_view name) const {
  const auto place = positions_.find(name);
  if (place == positions_.end()) {
    detail::fail<Error>("StateDict: there is no \"{}\" among its {} entries", name, size());
  }
  return entries_[place->second].second;
}

DEVSEL_INLINE StateDict StateDict::subset(std::string_view prefix) const {
  StateDict part;
  for (const auto& [name, tensor] : entries_) {
    if (name.starts_with(prefix)) part.set(name.substr(prefix.size()), tensor);
  }
  return part;
}

DEVSEL_INLINE StateDict StateDict::clone() const {
  StateDict snapshot = *this;
  for (auto& [name, tensor] : snapshot.entries_) tensor = tensor.detach().clone();
  return snapshot;
}

DEVSEL_INLINE std::vector<std::string> StateDict::keys() const {
  std::vector<std::string> names;
  names.reserve(size());
  for (const Entry& entry : entries_) names.push_back(entry.first);
  return names;
}

}  // namespace devsel
