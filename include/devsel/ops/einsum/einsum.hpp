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

/// The labels of the output, and of every term but these two.
template <class T>
std::string needed_besides(const std::vector<Labelled<T>>& terms, std::size_t a, std::size_t b,
                           std::string output) {
  for (std::size_t i = 0; i < terms.size(); ++i) {
    if (i != a && i != b) output += terms[i].among(output, false);
  }
  return output;
}

/// The two terms whose product has the fewest elements.
template <class T>
std::pair<std::size_t, std::size_t> cheapest_pair(const std::vector<Labelled<T>>& terms,
                                                  const std::string& output) {
  std::pair<std::size_t, std::size_t> cheapest{0, 1};
  double least = -1;
  for (std::size_t b = 1; b < terms.size(); ++b) {
    for (std::size_t a = 0; a < b; ++a) {
      std::string needed = needed_besides(terms, a, b, output);
      auto count = static_cast<double>(terms[a].sizes_of(needed).numel());
      std::erase_if(needed,
                    [&](char label) { return terms[a].labels.find(label) != std::string::npos; });
      count *= static_cast<double>(terms[b].sizes_of(needed).numel());
      if (least >= 0 && count >= least) continue;
      least = count;
      cheapest = {a, b};
    }
  }
  return cheapest;
}

}  // namespace detail

/// Sums of products, as in `einsum("bij,bjk->bik", a, b)`. Of several operands, it first
/// multiplies the two that give the smallest result.
template <Number T>
Tensor<T> einsum(std::string_view equation, const std::vector<Tensor<T>>& operands) {
  std::vector<Shape> shapes;
  for (const Tensor<T>& operand : operands) {
    detail::check_same_device("einsum", operands.front().device(), operand.device());
    shapes.push_back(operand.shape());
  }
  const auto [inputs, output, shape] = detail::parse_equation(equation, shapes);

  std::vector<detail::Labelled<T>> terms;
  terms.reserve(operands.size());
  for (std::size_t i = 0; i < operands.size(); ++i) terms.emplace_back(operands[i], inputs[i]);
  while (terms.size() > 1) {
    const auto [a, b] = detail::cheapest_pair(terms, output);
    terms[a] = detail::contracted(terms[a], terms[b], detail::needed_besides(terms, a, b, output));
    terms.erase(terms.begin() + static_cast<std::ptrdiff_t>(b));
  }

  detail::Labelled<T>& result = terms.front();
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
