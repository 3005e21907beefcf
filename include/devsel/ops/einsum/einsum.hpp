#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/einsum/equation.hpp>
#include <devsel/ops/matmul/matmul.hpp>
#include <devsel/ops/reduction/reduction.hpp>

namespace devsel {
namespace detail {

/// A tensor with a label for each dimension.
template <class T>
struct Labelled {
  Tensor<T> values;
  std::string labels;

  /// Drops the dimensions of size 1, which broadcast, and takes the diagonal of a repeated label.
  Labelled(Tensor<T> tensor, std::string_view given) : values{std::move(tensor)} {
    for (const char label : given) {
      const std::size_t d = labels.size();
      if (values.size(static_cast<int>(d)) == 1) {
        values = values.squeeze(d);
      } else if (const std::size_t first = labels.find(label); first != std::string::npos) {
        values = values.diagonal(0, first, d).movedim(-1, first);
      } else {
        labels += label;
      }
    }
  }

  /// Those of its labels that are in `others`, or with `are_in` false, those that are not.
  std::string among(std::string_view others, bool are_in = true) const {
    std::string found = labels;
    std::erase_if(found, [&](char label) { return (others.find(label) != others.npos) != are_in; });
    return found;
  }

  Shape dims_of(std::string_view wanted) const {
    Shape dims;
    for (const char label : wanted) {
      if (labels.find(label) != std::string::npos)
        dims.push_back(static_cast<std::int64_t>(labels.find(label)));
    }
    return dims;
  }

  Shape sizes_of(std::string_view wanted) const {
    Shape sizes = dims_of(wanted);
    for (std::int64_t& size : sizes) size = values.size(size);
    return sizes;
  }

  void sum_all_but(std::string_view kept) {
    const Shape dims = dims_of(among(kept, false));
    if (!dims.empty()) values = sum(values, std::vector(dims.begin(), dims.end())).template to<T>();
    labels = among(kept);
  }

  Tensor<T> as_matrices(const std::string& batch, const std::string& rows,
                        const std::string& columns) const {
    return values.permute(dims_of(batch + rows + columns))
        .reshape({sizes_of(batch).numel(), sizes_of(rows).numel(), sizes_of(columns).numel()});
  }
};

/// One matrix product, which sums over every label that is not `needed` later.
template <class T>
Labelled<T> contracted(Labelled<T> a, Labelled<T> b, const std::string& needed) {
  a.sum_all_but(needed + b.labels);
  b.sum_all_but(needed + a.labels);

  const std::string summed = a.among(needed, false);
  const std::string rows = a.among(b.labels, false);
  const std::string columns = b.among(a.labels, false);
  const std::string batch = a.among(summed + rows, false);
  const Tensor<T> left = a.as_matrices(batch, rows, summed);
  const Tensor<T> right = b.as_matrices(batch, summed, columns);

  Shape shape = a.sizes_of(batch + rows);
  for (const std::int64_t size : b.sizes_of(columns)) shape.push_back(size);
  return {(summed.empty() ? left * right : matmul(left, right)).view(shape),
          batch + rows + columns};
}

}  // namespace detail

/// Sums of products, as in `einsum("bij,bjk->bik", a, b)`. As PyTorch does without opt_einsum, it
/// multiplies the operands from left to right.
template <Number T>
Tensor<T> einsum(std::string_view equation, const std::vector<Tensor<T>>& operands) {
  std::vector<Shape> shapes;
  for (const Tensor<T>& operand : operands) {
    detail::check_same_device("einsum", operands.front().device(), operand.device());
    shapes.push_back(operand.shape());
  }
  const auto [inputs, output, shape] = detail::parse_equation(equation, shapes);

  detail::Labelled<T> result{operands.front(), inputs.front()};
  for (std::size_t i = 1; i < operands.size(); ++i) {
    std::string needed = output;
    for (std::size_t later = i + 1; later < inputs.size(); ++later) needed += inputs[later];
    result = detail::contracted(result, {operands[i], inputs[i]}, needed);
  }

  result.sum_all_but(output);
  return result.values.permute(result.dims_of(output)).view(shape);
}

template <class T, class... Others>
  requires detail::SameType<T, Others...> && Number<T>
Tensor<T> einsum(std::string_view equation, const Tensor<T>& first,
                 const Tensor<Others>&... others) {
  return einsum(equation, std::vector<Tensor<T>>{first, others...});
}

}  // namespace devsel
