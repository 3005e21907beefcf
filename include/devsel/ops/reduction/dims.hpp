#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <vector>

#include <devsel/core/shape.hpp>

namespace devsel {

/// The dimensions that a reduction takes: one, a braced list, or by default all of them.
class Dims {
 public:
  Dims() = default;
  Dims(std::integral auto dim) : dims_{dim} {}
  Dims(std::initializer_list<detail::Integer> dims) : dims_{dims} {}
  Dims(const std::vector<std::int64_t>& dims) : dims_{dims} {}

  /// `sum(x, true)` would otherwise reduce dimension 1.
  Dims(bool) = delete;

  const Shape& list() const { return dims_; }

 private:
  Shape dims_;
};

}  // namespace devsel
