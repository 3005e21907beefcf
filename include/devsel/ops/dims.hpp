#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <vector>

#include <devsel/tensor/reduce.hpp>
#include <devsel/tensor/tensor.hpp>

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

namespace detail {

inline DimSet dim_set(const char* op, const Dims& dims, const Shape& shape) {
  if (dims.list().empty()) return DimSet::all(shape.dim());

  DimSet set;
  for (const std::int64_t dim : dims.list()) {
    const int d = wrap_dim(op, dim, shape);
    if (set.contains(d)) fail<ShapeError>("{}: {} names dimension {} twice", op, dims.list(), d);
    set.add(d);
  }
  return set;
}

template <class Reducer, class T>
auto reduce(const char* op, const Tensor<T>& x, DimSet dims, bool keepdim) {
  using Out = typename Reduce<Reducer, T>::Out;
  return Tensor<Out>{reduce<Reducer, T>(op, *handle_of(x), dims, keepdim)};
}

}  // namespace detail
}  // namespace devsel
