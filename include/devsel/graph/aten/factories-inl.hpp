#pragma once

#include <concepts>
#include <optional>

#include <devsel/graph/aten/factories.hpp>
#include <devsel/graph/aten/random.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/shape/diagonal.hpp>
#include <devsel/ops/subscript/nonzero.hpp>

namespace devsel::detail::graph::aten {

template <class T>
Tensor<T> filled(const Shape& shape, In<T> value, Device device) {
  if (value.device().is_cpu() && !value.requires_grad())
    return full<T>(shape, value.item(), device);
  return value.expand(shape).clone().to(device);
}

/// Given fractions for a narrow integer type, PyTorch counts with them, and then truncates them.
template <class T>
Tensor<T> counted(const Value& start, const Value& end, const Value& step, Device device) {
  using Number = Wide<T>;
  if constexpr (FloatingPoint<T> || std::same_as<T, Int>) {
    return arange<T>(read<Number>(start), read<Number>(end), read<Number>(step), device);
  } else {
    const double count = std::ceil((read<double>(end) - read<double>(start)) / read<double>(step));
    return ((arange(item_as<Int>(count), device) * read<Int>(step)) + read<Int>(start)).to<T>();
  }
}

DEVSEL_INLINE void add_constants(Table& table) {
  using Size = const Shape&;

  // `empty` gives zeros, so that a file cannot read what the program's memory held before.
  table.add<ElementTypes>(
      "zeros|empty|new_zeros|new_empty(self=None, size)",
      []<class T>(Any /*like*/, Size size, Device device) { return zeros<T>(size, device); });
  table.add<ElementTypes>(
      "empty_strided|new_empty_strided|empty_permuted(self=None, size, stride=None, "
      "physical_layout=None)",
      []<class T>(Any /*like*/, Size size, const Value& /*strides*/, const Value& /*order*/,
                  Device device) { return zeros<T>(size, device); });
  table.add<ElementTypes>(
      "ones|new_ones(self=None, size)",
      []<class T>(Any /*like*/, Size size, Device device) { return ones<T>(size, device); });
  table.add<ElementTypes>("full|new_full(self=None, size, fill_value)",
                          []<class T>(Any /*like*/, Size size, In<T> value, Device device) {
                            return filled(size, value, device);
                          });
  table.add<ElementTypes>(
      "scalar_tensor|prims.scalar_tensor.default(s)",
      []<class T>(In<T> value, Device device) { return filled({}, value, device); });

  table.add<ElementTypes>("zeros_like|empty_like|zero(self)", []<class T>(Any x, Device device) {
    return zeros<T>(x.shape(), device);
  });
  table.add<ElementTypes>("ones_like(self)",
                          []<class T>(Any x, Device device) { return ones<T>(x.shape(), device); });
  constexpr auto full_like = []<class T>(Any x, In<T> value, Device device) {
    return filled(x.shape(), value, device);
  };
  table.add<ElementTypes>("full_like(self, fill_value)", full_like);
  table.add<ElementTypes>("fill(self, value)", full_like);

  table.add<NumberTypes>(
      "arange(start=0, end, step=1)",
      []<class T>(const Value& start, const Value& end, const Value& step, Device device) {
        return counted<T>(start, end, step, device);
      });
  table.add("linspace(start, end, steps)",
            []<class T>(double start, double end, Int steps, Device device) {
              return linspace<T>(start, end, steps, device);
            });
  table.add<ComputeTypes>("eye(n, m=None)",
                          []<class T>(Int rows, std::optional<Int> columns, Device device) {
                            return eye<T>(rows, columns.value_or(rows), device);
                          });
  table.add<IntegerTypes>(
      "tril_indices(row, col, offset=0)",
      []<class T>(Int rows, Int columns, Int offset, Device device) {
        return nonzero(tril(ones<bool>({rows, columns}, device), offset)).t().to<T>();
      });
  table.add<IntegerTypes>(
      "triu_indices(row, col, offset=0)",
      []<class T>(Int rows, Int columns, Int offset, Device device) {
        return nonzero(triu(ones<bool>({rows, columns}, device), offset)).t().to<T>();
      });
}

DEVSEL_INLINE void add_factories(Table& table) {
  add_constants(table);
  add_random(table);
}

}  // namespace devsel::detail::graph::aten
