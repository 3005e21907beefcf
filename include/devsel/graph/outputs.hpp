#pragma once

#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <devsel/tensor/state_dict.hpp>

namespace devsel {

/// A model's results, in the order in which Python returned them. Each is named for its place
/// there: a key or a field, or else a position, with dots between the levels. A number is a tensor
/// of one element, and None is left out.
class Outputs {
 public:
  Outputs() = default;
  Outputs(std::vector<std::string> names, std::vector<AnyTensor> tensors)
      : names_{std::move(names)}, tensors_{std::move(tensors)} {}

  AnyTensor operator[](std::integral auto position) const {
    if (std::cmp_less(position, 0) || std::cmp_greater_equal(position, size())) {
      detail::fail<Error>("Outputs: there is no output {} among {}", position, size());
    }
    return tensors_[static_cast<std::size_t>(position)];
  }

  AnyTensor operator[](std::string_view name) const {
    std::string known;
    for (std::size_t i = 0; i < size(); ++i) {
      if (names_[i] == name) return tensors_[i];
      known += fmt::format("{}\"{}\"", i == 0 ? "" : ", ", names_[i]);
    }
    detail::fail<Error>("Outputs: none is named \"{}\"; their names are {}", name, known);
  }

  /// The output at a position or of a name. Throws if it has another dtype.
  template <Storable T>
  Tensor<T> get(const auto& which) const {
    return (*this)[which].template as<T>();
  }

  const std::vector<std::string>& names() const { return names_; }
  std::size_t size() const { return tensors_.size(); }
  auto begin() const { return tensors_.begin(); }
  auto end() const { return tensors_.end(); }

 private:
  std::vector<std::string> names_;
  std::vector<AnyTensor> tensors_;
};

}  // namespace devsel
