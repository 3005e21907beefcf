#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <devsel/tensor/tensor.hpp>

namespace devsel {

/// Named tensors of any dtypes, in the order in which they were added.
class StateDict {
 public:
  using Entry = std::pair<std::string, AnyTensor>;

  StateDict() = default;

  StateDict(std::initializer_list<Entry> entries) {
    for (const auto& [name, tensor] : entries) set(name, tensor);
  }

  /// Adds an entry at the end, or replaces the one of that name where it stands.
  void set(const std::string& name, AnyTensor tensor) {
    if (!tensor.defined()) detail::fail<Error>("StateDict: \"{}\" is an undefined tensor", name);

    const auto [place, is_new] = positions_.try_emplace(name, entries_.size());
    if (is_new) entries_.emplace_back(name, AnyTensor{});
    entries_[place->second].second = std::move(tensor);
  }

  /// Returns whether there was such an entry.
  bool erase(std::string_view name) {
    const auto place = positions_.find(name);
    if (place == positions_.end()) return false;

    const std::size_t gap = place->second;
    positions_.erase(place);
    entries_.erase(entries_.begin() + static_cast<std::ptrdiff_t>(gap));
    for (auto& [other, position] : positions_) position -= position > gap ? 1 : 0;
    return true;
  }

  bool contains(std::string_view name) const { return positions_.contains(name); }

  AnyTensor at(std::string_view name) const {
    const auto place = positions_.find(name);
    if (place == positions_.end()) {
      detail::fail<Error>("StateDict: there is no \"{}\" among its {} entries", name, size());
    }
    return entries_[place->second].second;
  }

  AnyTensor operator[](std::string_view name) const { return at(name); }

  /// The entry with its type. Throws if it has another; `at(name).to<T>()` converts.
  template <Storable T>
  Tensor<T> get(std::string_view name) const {
    const AnyTensor tensor = at(name);
    if (tensor.dtype() != dtype_of<T>) {
      detail::fail<Error>("StateDict: \"{}\" holds {}, not {}", name, tensor.dtype(), dtype_of<T>);
    }
    return tensor.as<T>();
  }

  /// A snapshot, on the same devices, that later changes to these tensors do not reach.
  [[nodiscard]] StateDict clone() const {
    StateDict snapshot = *this;
    for (auto& [name, tensor] : snapshot.entries_) tensor = tensor.detach().clone();
    return snapshot;
  }

  std::vector<std::string> keys() const {
    std::vector<std::string> names;
    names.reserve(size());
    for (const Entry& entry : entries_) names.push_back(entry.first);
    return names;
  }

  std::size_t size() const { return entries_.size(); }
  bool empty() const { return entries_.empty(); }
  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }

 private:
  std::vector<Entry> entries_;
  std::map<std::string, std::size_t, std::less<>> positions_;
};

}  // namespace devsel
