#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

#include <devsel/core/config.hpp>
#include <devsel/core/integer.hpp>
#include <devsel/core/printable.hpp>

namespace devsel {

/// The most dimensions that a tensor can have.
inline constexpr int max_dims = 8;

/// One integer for each dimension: sizes, strides or a permutation. It never allocates.
class Shape : public detail::Printable {
 public:
  using value_type = std::int64_t;

  Shape() = default;

  Shape(std::initializer_list<detail::Integer> values) {
    for (const std::int64_t value : values) push_back(value);
  }

  template <std::integral T>
  Shape(const std::vector<T>& values) {
    for (const detail::Integer value : values) push_back(value);
  }

  std::size_t size() const { return static_cast<std::size_t>(dim_); }
  int dim() const { return dim_; }
  bool empty() const { return dim_ == 0; }

  std::int64_t* begin() { return values_; }
  std::int64_t* end() { return values_ + dim_; }
  const std::int64_t* begin() const { return values_; }
  const std::int64_t* end() const { return values_ + dim_; }

  /// A negative index counts from the end.
  template <std::integral Index>
  std::int64_t& operator[](Index index) {
    return values_[position(static_cast<std::int64_t>(index))];
  }

  template <std::integral Index>
  std::int64_t operator[](Index index) const {
    return values_[position(static_cast<std::int64_t>(index))];
  }

  void push_back(std::int64_t value) {
    if (dim_ == max_dims) throw_too_many_dimensions();
    values_[dim_++] = value;
  }

  /// The product of the entries in [first, last).
  std::int64_t product(int first, int last) const {
    std::uint64_t result = 1;  // Unsigned, since an unchecked shape may overflow.
    for (int d = first; d < last; ++d) result *= static_cast<std::uint64_t>((*this)[d]);
    return static_cast<std::int64_t>(result);
  }

  std::int64_t numel() const {
    std::uint64_t result = 1;
    for (const std::int64_t value : *this) result *= static_cast<std::uint64_t>(value);
    return static_cast<std::int64_t>(result);
  }

  /// A copy with `value` inserted before entry `index`.
  [[nodiscard]] Shape with(int index, std::int64_t value) const;

  /// A copy that lacks entry `index`.
  [[nodiscard]] Shape without(int index) const;

  /// Formats it like "[2, 3]".
  std::string str() const;

  friend bool operator==(const Shape& a, const Shape& b) {
    if (a.dim_ != b.dim_) return false;
    for (int d = 0; d < a.dim_; ++d) {
      if (a.values_[d] != b.values_[d]) return false;
    }
    return true;
  }

 private:
  std::int64_t position(std::int64_t index) const {
    if (index < -dim_ || index >= dim_) throw_no_such_dimension(index);
    return index < 0 ? index + dim_ : index;
  }

  [[noreturn]] void throw_no_such_dimension(std::int64_t index) const;

  [[noreturn]] static void throw_too_many_dimensions();

  int dim_ = 0;
  std::int64_t values_[max_dims] = {};
};

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/core/shape-inl.hpp>
#endif
