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

  StateDict(std::initializer_list<Entry> entries);

  /// Adds an entry at the end, or replaces the entry of that name and keeps its position.
  void set(const std::string& name, AnyTensor tensor);

  /// Returns whether there was such an entry.
  bool erase(std::string_view name);

  bool contains(std::string_view name) const { return positions_.contains(name); }

  AnyTensor at(std::string_view name) const;

  AnyTensor operator[](std::string_view name) const { return at(name); }

  /// The entry as a Tensor<T>. Throws if it has another dtype; `at(name).to<T>()` converts.
  template <Storable T>
  Tensor<T> get(std::string_view name) const {
    const AnyTensor tensor = at(name);
    if (tensor.dtype() != dtype_of<T>) {
      detail::fail<Error>("StateDict: \"{}\" holds {}, not {}", name, tensor.dtype(), dtype_of<T>);
    }
    return tensor.as<T>();
  }

  /// The entries whose names start with `prefix`, without it.
  [[nodiscard]] StateDict subset(std::string_view prefix) const;

  /// A deep copy on the same devices, which later changes to these tensors do not affect.
  [[nodiscard]] StateDict clone() const;

  std::vector<std::string> keys() const;

  std::size_t size() const { return entries_.size(); }
  bool empty() const { return entries_.empty(); }
  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }

 private:
  std::vector<Entry> entries_;
  std::map<std::string, std::size_t, std::less<>> positions_;
};

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/tensor/state_dict-inl.hpp>
#endif
