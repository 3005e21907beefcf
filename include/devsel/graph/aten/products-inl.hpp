#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <devsel/core/option_checks.hpp>
#include <devsel/graph/aten/products.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/attention/attention.hpp>
#include <devsel/ops/einsum/einsum.hpp>
#include <devsel/ops/join/join.hpp>
#include <devsel/ops/matmul/matmul.hpp>
#include <devsel/ops/matmul/named_products.hpp>
#include <devsel/ops/reduction/reduction.hpp>
#include <devsel/ops/shape/rearrange.hpp>

namespace devsel::detail::graph::aten {

template <class T>
Tensor<T> plus_product(In<T> x, In<T> product, compute_t<T> beta, compute_t<T> alpha) {
  Tensor<T> term = alpha == 1 ? product : product * alpha;
  if (beta == 0) return term;
  return term + (beta == 1 ? x : x * beta);
}

/// Multiplies each run of rows by its own matrix, as a mixture of experts does. Any rows after the
/// last of `ends` give zeros.
template <class T>
Tensor<T> grouped_product(In<T> x, In<T> matrices, In<Int> ends) {
  std::vector<Tensor<T>> parts;
  Int start = 0;
  for (const Int end : ends.to_vector()) {
    check_at_least("grouped_mm", "an offset", end, start);
    parts.push_back(mm(x.narrow(0, start, end - start), matrices[parts.size()]));
    start = end;
  }
  parts.push_back(zeros<T>({x.size(0) - start, matrices.size(2)}, x.device()));
  return cat(parts);
}

/// The sum over `summed` of the product of three tensors, once each has its new dimensions.
template <class T>
Tensor<T> trilinear(const std::vector<Tensor<T>>& factors, const std::vector<Shape>& new_dims,
                    const Shape& summed) {
  const auto letters_except = [rank = factors[0].dim() + new_dims[0].dim()](const Shape& absent) {
    std::string letters;
    for (int d = 0; d < rank; ++d) {
      if (std::ranges::find(absent, d) == absent.end()) letters += static_cast<char>('a' + d);
    }
    return letters;
  };
  return einsum(
      fmt::format("{},{},{}->{}", letters_except(new_dims[0]), letters_except(new_dims[1]),
                  letters_except(new_dims[2]), letters_except(summed)),
      factors);
}

/// tensordot: the sum of the products over each pair of dimensions.
template <class T>
Tensor<T> contracted(In<T> a, In<T> b, const Ints& of_a, const Ints& of_b) {
  if (of_a.size() != of_b.size()) throw ShapeError("tensordot: its lists differ in length");
  std::string left = std::string{"abcdefgh"}.substr(0, static_cast<std::size_t>(a.dim()));
  std::string right = std::string{"ijklmnop"}.substr(0, static_cast<std::size_t>(b.dim()));
  std::string kept = left + right;
  for (std::size_t i = 0; i < of_a.size(); ++i) {
    const char letter =
        left[static_cast<std::size_t>(existing_dim("tensordot", of_a[i], a.shape()))];
    char& partner = right[static_cast<std::size_t>(existing_dim("tensordot", of_b[i], b.shape()))];
    std::erase(kept, letter);
    std::erase(kept, std::exchange(partner, letter));
  }
  return einsum(fmt::format("{},{}->{}", left, right, kept), a, b);
}

DEVSEL_INLINE void add_products(Table& table) {
  constexpr auto product = []<class T>(In<T> a, In<T> b) { return matmul(a, b); };
  table.add<ProductTypes>("matmul|linalg_matmul(self, other)", product);
  table.add<ProductTypes>("mm|bmm(self, mat2)", product);
  table.add<NumberTypes>("mv(self, vec)", product);
  table.add<NumberTypes>("dot(self, tensor)", product);
  table.add<ComputeTypes>("outer|ger(self, vec2)",
                          []<class T>(In<T> a, In<T> b) { return a.unsqueeze(1) * b; });
  table.add<FloatTypes>(
      "linear(input, weight, bias=None)",
      []<class T>(In<T> x, In<T> weight, In<T> bias) { return linear(x, weight, bias); });

  table.add<ProductTypes>(
      "addmm(self, mat1, mat2, beta=1, alpha=1)",
      []<class T>(In<T> x, In<T> a, In<T> b, compute_t<T> beta, compute_t<T> alpha) {
        if constexpr (FloatingPoint<T>) {
          if (beta == 1 && alpha == 1 && x.shape() == Shape{b.size(1)}) return linear(a, b.t(), x);
        }
        return plus_product(x, mm(a, b), beta, alpha);
      });
  constexpr auto added = []<class T>(In<T> x, In<T> a, In<T> b, T beta, T alpha) {
    return plus_product(x, matmul(a, b), beta, alpha);
  };
  table.add<NumberTypes>("baddbmm(self, batch1, batch2, beta=1, alpha=1)", added);
  table.add<NumberTypes>("addmv(self, mat, vec, beta=1, alpha=1)", added);
  table.add<NumberTypes>("tensordot(self, other, dims_self, dims_other)",
                         []<class T>(In<T> a, In<T> b, const Ints& of_a, const Ints& of_b) {
                           return contracted(a, b, of_a, of_b);
                         });
  table.add<NumberTypes>("inner(self, other)", []<class T>(In<T> a, In<T> b) {
    return a.dim() == 0 || b.dim() == 0 ? a * b : contracted(a, b, {-1}, {-1});
  });
  table.add<NumberTypes>(
      "linalg_cross(self, other, dim=-1)", []<class T>(In<T> a, In<T> b, Int dim) {
        return (roll(a, -1, dim) * roll(b, 1, dim)) - (roll(a, 1, dim) * roll(b, -1, dim));
      });
  table.add("bilinear(input1, input2, weight, bias=None)",
            []<class T>(In<T> a, In<T> b, In<T> weight, In<T> bias) {
              const Tensor<T> y = einsum("...i,oij,...j->...o", a, weight, b);
              return bias.defined() ? y + bias : y;
            });
  table.add("_trilinear(i1, i2, i3, expand1, expand2, expand3, sumdim, unroll_dim=1)",
            []<class T>(In<T> a, In<T> b, In<T> c, const Shape& for_a, const Shape& for_b,
                        const Shape& for_c, const Shape& summed, Int /*loop_order*/) {
              return trilinear<T>({a, b, c}, {for_a, for_b, for_c}, summed);
            });
  table.add("transformers.grouped_mm_fallback.default(input, weight, offs)",
            []<class T>(In<T> x, In<T> matrices, In<Int> ends) {
              return grouped_product(x, matrices, ends);
            });
  table.add<NumberTypes>(
      "einsum(equation, tensors, path=None)",
      []<class T>(const std::string& equation, const std::vector<Tensor<T>>& operands,
                  const Value& /*order*/) { return einsum(equation, operands); });

  table.add<FloatTypes>(
      "scaled_dot_product_attention(query, key, value, attn_mask=None, dropout_p=0, "
      "is_causal=False, scale=None, enable_gqa=False)",
      []<class T>(In<T> query, In<T> key, In<T> value, Any mask, double dropout_p, bool is_causal,
                  std::optional<double> scale, bool enable_gqa) {
        const bool is_added = mask.defined() && mask.dtype() != DType::boolean;
        return scaled_dot_product_attention(
            query, key, value,
            {is_added ? mask.to<T>() : mask, dropout_p, is_causal, scale, enable_gqa});
      });
}

}  // namespace devsel::detail::graph::aten
