#pragma once

#include <limits>
#include <optional>
#include <vector>

#include <devsel/graph/aten/reductions.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/comparison/select.hpp>
#include <devsel/ops/distance/distance.hpp>
#include <devsel/ops/distance/norm.hpp>
#include <devsel/ops/join/join.hpp>
#include <devsel/ops/math/unary.hpp>
#include <devsel/ops/reduction/extremes.hpp>
#include <devsel/ops/reduction/reduction.hpp>
#include <devsel/ops/scan/scan.hpp>
#include <devsel/ops/softmax/softmax.hpp>
#include <devsel/ops/sort/sort.hpp>

namespace devsel::detail::graph::aten {

/// `var` and `std` take a correction, or whether to be unbiased.
DEVSEL_INLINE VarianceOptions variance_options(bool unbiased, std::optional<double> correction,
                                               bool keepdim) {
  const double given = correction.value_or(unbiased ? 1 : 0);
  const auto whole = item_as<Int>(given);
  if (static_cast<double>(whole) != given)
    fail<Error>("the correction {} is not a whole number", given);
  return {whole, keepdim};
}

DEVSEL_INLINE void add_sums(Table& table) {
  using Over = const Dims&;
  constexpr Dispatch by_input = Dispatch::by_input;

  // Integers are added in int64, and then wrap to the result's type as PyTorch's would have.
  table.add<NumberTypes>("sum(self, dim=None, keepdim=False)",
                         []<class T>(In<T> x, Over dims, bool keepdim) {
                           return sum(x, dims, keepdim).template to<T>();
                         });
  table.add<NumberTypes>("prod(self, dim=None, keepdim=False)",
                         []<class T>(In<T> x, Over dims, bool keepdim) {
                           return prod(x, dims, keepdim).template to<T>();
                         });
  table.add<NumberTypes>("cumsum(self, dim)",
                         []<class T>(In<T> x, Int dim) { return cumsum(x, dim).template to<T>(); });
  table.add<NumberTypes>("cumprod(self, dim)", []<class T>(In<T> x, Int dim) {
    return cumprod(x, dim).template to<T>();
  });
  table.add("mean(self, dim=None, keepdim=False)",
            []<class T>(In<T> x, Over dims, bool keepdim) { return mean(x, dims, keepdim); });
  table.untyped("any(self, dim=None, keepdim=False)",
                [](In<bool> x, Over dims, bool keepdim) { return any(x, dims, keepdim); });
  table.untyped("all(self, dim=None, keepdim=False)",
                [](In<bool> x, Over dims, bool keepdim) { return all(x, dims, keepdim); });
  table.untyped("count_nonzero(self, dim=None)",
                [](In<bool> x, Over dims) { return count_nonzero(x, dims); });

  using Correction = std::optional<double>;
  table.add("var(self, dim=None, unbiased=True, correction=None, keepdim=False)",
            []<class T>(In<T> x, Over dims, bool unbiased, Correction correction, bool keepdim) {
              return var(x, dims, variance_options(unbiased, correction, keepdim));
            });
  table.add("std(self, dim=None, unbiased=True, correction=None, keepdim=False)",
            []<class T>(In<T> x, Over dims, bool unbiased, Correction correction, bool keepdim) {
              return stddev(x, dims, variance_options(unbiased, correction, keepdim));
            });
  table.add("var_mean(self, dim=None, unbiased=True, correction=None, keepdim=False)",
            []<class T>(In<T> x, Over dims, bool unbiased, Correction correction, bool keepdim) {
              return std::vector{var(x, dims, variance_options(unbiased, correction, keepdim)),
                                 mean(x, dims, keepdim)};
            });
  table.add("std_mean(self, dim=None, unbiased=True, correction=None, keepdim=False)",
            []<class T>(In<T> x, Over dims, bool unbiased, Correction correction, bool keepdim) {
              return std::vector{stddev(x, dims, variance_options(unbiased, correction, keepdim)),
                                 mean(x, dims, keepdim)};
            });

  table.add<NumberTypes>(by_input, "diff(self, n==1, dim=-1, prepend=None, append=None)",
                         []<class T>(In<T> x, Int dim, In<T> before, In<T> after) {
                           std::vector parts{before, x, after};
                           std::erase_if(parts, [](In<T> part) { return !part.defined(); });
                           const Tensor<T> whole = cat(parts, dim);
                           return whole.slice(dim, 1) - whole.slice(dim, 0, -1);
                         });
}

DEVSEL_INLINE void add_orders(Table& table) {
  constexpr Dispatch by_input = Dispatch::by_input;
  table.add<ElementTypes>(
      "amax(self, dim=[], keepdim=False)",
      []<class T>(In<T> x, const Dims& dims, bool keepdim) { return amax(x, dims, keepdim); });
  table.add<ElementTypes>(
      "amin(self, dim=[], keepdim=False)",
      []<class T>(In<T> x, const Dims& dims, bool keepdim) { return amin(x, dims, keepdim); });
  table.add<ElementTypes>("max(self)", []<class T>(In<T> x) { return max(x); });
  table.add<ElementTypes>("min(self)", []<class T>(In<T> x) { return min(x); });
  table.add<ElementTypes>(
      by_input, "max(self, dim, keepdim=False)",
      []<class T>(In<T> x, Integer dim, bool keepdim) { return max(x, dim, keepdim); });
  table.add<ElementTypes>(
      by_input, "min(self, dim, keepdim=False)",
      []<class T>(In<T> x, Integer dim, bool keepdim) { return min(x, dim, keepdim); });

  using Along = std::optional<Integer>;
  table.add<ElementTypes>(
      by_input, "argmax(self, dim=None, keepdim=False)",
      []<class T>(In<T> x, Along dim, bool keepdim) { return argmax(x, dim, keepdim); });
  table.add<ElementTypes>(
      by_input, "argmin(self, dim=None, keepdim=False)",
      []<class T>(In<T> x, Along dim, bool keepdim) { return argmin(x, dim, keepdim); });

  // Ours are always stable and sorted, which is right whatever was asked.
  table.add<ElementTypes>(by_input, "sort(self, stable=None, dim=-1, descending=False)",
                          []<class T>(In<T> x, const Value& /*stable*/, Int dim, bool descending) {
                            return sort(x, dim, descending);
                          });
  table.add<ElementTypes>(by_input, "argsort(self, stable=None, dim=-1, descending=False)",
                          []<class T>(In<T> x, const Value& /*stable*/, Int dim, bool descending) {
                            return argsort(x, dim, descending);
                          });
  table.add<NumberTypes>(by_input, "topk(self, k, dim=-1, largest=True, sorted=True)",
                         []<class T>(In<T> x, Int k, Int dim, bool largest, bool /*sorted*/) {
                           return topk(x, k, dim, largest);
                         });
}

DEVSEL_INLINE void add_norms(Table& table) {
  table.add("softmax|_softmax|special_softmax(self, dim, half_to_float=False)",
            []<class T>(In<T> x, Int dim, bool /*is_widened*/) { return softmax(x, dim); });
  table.add("log_softmax|_log_softmax(self, dim, half_to_float=False)",
            []<class T>(In<T> x, Int dim, bool /*is_widened*/) { return log_softmax(x, dim); });
  table.add("_safe_softmax(self, dim)", []<class T>(In<T> x, Int dim) {
    const Tensor<bool> is_hidden = all(x == -std::numeric_limits<T>::infinity(), dim, true);
    return masked_fill(softmax(masked_fill(x, is_hidden, 0), dim), is_hidden, 0);
  });
  table.add(
      "logsumexp(self, dim, keepdim=False)",
      []<class T>(In<T> x, const Dims& dims, bool keepdim) { return logsumexp(x, dims, keepdim); });

  constexpr auto vector_norm = []<class T>(In<T> x, std::optional<double> p, const Dims& dims,
                                           bool keepdim) {
    return norm(x, p.value_or(2), dims, keepdim);
  };
  table.add("linalg_vector_norm(self, ord=2, dim=None, keepdim=False)", vector_norm);
  table.add("norm(self, p=2, dim=None, keepdim=False)", vector_norm);
  // Without `ord`, the norm of a matrix is that of its elements.
  table.add(
      "linalg_norm|frobenius_norm(self, ord==None, dim=None, keepdim=False)",
      []<class T>(In<T> x, const Dims& dims, bool keepdim) { return norm(x, 2, dims, keepdim); });
  table.add("linalg_norm.default(self, ord, dim=None, keepdim=False)",
            []<class T>(In<T> x, std::optional<double> p, const Dims& dims, bool keepdim) {
              if (p && (dims.list().empty() ? x.dim() : dims.list().dim()) != 1)
                throw Error("of the norms of a matrix, only Frobenius's is supported");
              return norm(x, p.value_or(2), dims, keepdim);
            });
  table.add("_weight_norm(v, g, dim=0)", []<class T>(In<T> v, In<T> g, Int dim) {
    Ints others;
    for (Int d = 0; d < v.dim(); ++d) {
      if (d != dim) others.push_back(d);
    }
    return v * (g / (others.empty() ? abs(v) : norm(v, 2, others, true)));
  });

  table.add(
      "cdist|_cdist_forward(x1, x2, p=2, compute_mode=None)",
      []<class T>(In<T> a, In<T> b, double p, const Value& /*method*/) { return cdist(a, b, p); });
  table.add("pdist|_pdist_forward(self, p=2)",
            []<class T>(In<T> x, double p) { return pdist(x, p); });
  table.add("cosine_similarity(x1, x2, dim=1, eps=1e-8)",
            []<class T>(In<T> a, In<T> b, Int dim, double eps) {
              return cosine_similarity(a, b, {dim, eps});
            });
  table.add("pairwise_distance(x1, x2, p=2, eps=1e-6, keepdim=False)",
            []<class T>(In<T> a, In<T> b, double p, double eps, bool keepdim) {
              return pairwise_distance(a, b, {p, eps, keepdim});
            });
}

DEVSEL_INLINE void add_reductions(Table& table) {
  add_sums(table);
  add_orders(table);
  add_norms(table);
}

}  // namespace devsel::detail::graph::aten
