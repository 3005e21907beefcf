#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/join/join.hpp>
#include <devsel/ops/shape/rearrange.hpp>
#include <devsel/tensor/untyped/kernel.hpp>

namespace devsel {

/// What lies beyond an edge: a value, the mirror image about the edge, the edge, or the other side.
enum class PadMode : std::uint8_t { constant, reflect, replicate, circular, zeros = constant };

struct PadOptions {
  PadMode mode = PadMode::constant;
  double value = 0;
};

namespace detail {

/// Neither amount is negative.
template <Storable T>
Tensor<T> extended(const Tensor<T>& x, int dim, std::int64_t before, std::int64_t after,
                   PadMode mode) {
  const std::int64_t size = x.size(dim);
  const std::int64_t most = mode == PadMode::reflect                 ? size - 1
                            : mode == PadMode::circular || size == 0 ? size
                                                                     : INT64_MAX;
  if (before > most || after > most) {
    fail<ShapeError>(
        "pad: in this mode dimension {} of shape {} can take at most {} on a side, not {} and {}",
        dim, x.shape(), larger(most, 0), before, after);
  }

  if (mode == PadMode::reflect)
    return cat({flip(x.slice(dim, 1, before + 1), dim), x,
                flip(x.narrow(dim, size - 1 - after, after), dim)},
               dim);
  if (mode == PadMode::circular)
    return cat({x.slice(dim, size - before), x, x.slice(dim, 0, after)}, dim);

  const auto edge = [&](std::int64_t position, std::int64_t count) {
    return x.narrow(dim, position, 1).expand(x.shape().without(dim).with(dim, count));
  };
  return cat({edge(0, before), x, edge(size - 1, after)}, dim);
}

}  // namespace detail

/// A padded copy. `amounts` has a pair for each dimension, from the last: {left, right, top,
/// bottom} for an image. A negative amount crops.
template <Storable T>
Tensor<T> pad(const Tensor<T>& x, const std::vector<detail::Integer>& amounts,
              PadOptions options = {}) {
  const int count = static_cast<int>(amounts.size() / 2);
  if (amounts.size() % 2 != 0 || count > x.dim()) {
    detail::fail<ShapeError>("pad: shape {} takes up to {} pairs of amounts, not {} amounts",
                             x.shape(), x.dim(), amounts.size());
  }
  if (options.mode != PadMode::constant && options.value != 0)
    throw Error("pad: only PadMode::constant takes a value");
  if constexpr (std::integral<T>) {
    if (static_cast<double>(detail::Cast<T>{}(options.value)) != options.value) {
      detail::fail<Error>("pad: the value {} does not fit in {}", options.value, dtype_of<T>);
    }
  }

  Shape shape = x.shape();
  const auto amount = [&](int dim, std::size_t side) -> std::int64_t {
    return amounts[(2 * static_cast<std::size_t>(x.dim() - 1 - dim)) + side];
  };
  for (int d = x.dim() - count; d < x.dim(); ++d) {
    const bool is_sane =
        amount(d, 0) < INT64_MAX / 4 && amount(d, 1) < INT64_MAX / 4 && amount(d, 1) >= -shape[d];
    if (is_sane && std::min<std::int64_t>(amount(d, 0), 0) >=
                       -shape[d] - std::min<std::int64_t>(amount(d, 1), 0)) {
      shape[d] += amount(d, 0) + amount(d, 1);
    } else {
      detail::fail<ShapeError>("pad: amounts {} and {} do not fit dimension {} of shape {}",
                               amount(d, 0), amount(d, 1), d, x.shape());
    }
  }

  const auto cropped = [&](const Tensor<T>& values, int d, int sign) {
    return values.slice(d, detail::larger(sign * amount(d, 0), 0),
                        values.size(d) - detail::larger(sign * amount(d, 1), 0));
  };
  Tensor<T> values = x;
  if (options.mode == PadMode::constant) {
    Tensor<T> out = detail::filled<T>("pad", shape, static_cast<T>(options.value), x.device());
    Tensor<T> inside = out;
    for (int d = x.dim() - count; d < x.dim(); ++d) {
      inside = cropped(inside, d, 1);
      values = cropped(values, d, -1);
    }
    inside.copy_(values);
    return out;
  }

  for (int d = x.dim() - count; d < x.dim(); ++d) {
    if (amount(d, 0) == 0 && amount(d, 1) == 0) continue;

    // As in PyTorch, a circle closes after the cropping, and a mirror reflects what is cropped too.
    const bool crops_first = options.mode == PadMode::circular;
    values = detail::extended(crops_first ? cropped(values, d, -1) : values, d,
                              detail::larger(amount(d, 0), 0), detail::larger(amount(d, 1), 0),
                              options.mode);
    if (!crops_first) values = cropped(values, d, -1).contiguous();
  }
  return handle_of(values) == handle_of(x) ? x.clone() : values;
}

}  // namespace devsel
