#pragma once

#include <limits>
#include <optional>

#include <devsel/graph/aten/norms.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/comparison/select.hpp>
#include <devsel/ops/distance/distance.hpp>
#include <devsel/ops/distance/norm.hpp>
#include <devsel/ops/join/join.hpp>
#include <devsel/ops/math/unary.hpp>
#include <devsel/ops/reduction/reduction.hpp>
#include <devsel/ops/softmax/softmax.hpp>
#include <devsel/ops/special/exponential.hpp>

namespace devsel::detail::graph::aten {

DEVSEL_INLINE void add_norms(Table& table) {
  table.add("softmax|_softmax|special_softmax(self, dim, half_to_float=False)",
            []<class T>(In<T> x, Int dim, bool /*is_widened*/) { return softmax(x, dim); });
  table.add("log_softmax|_log_softmax|special_log_softmax(self, dim, half_to_float=False)",
            []<class T>(In<T> x, Int dim, bool /*is_widened*/) { return log_softmax(x, dim); });
  table.add("_safe_softmax(self, dim)", []<class T>(In<T> x, Int dim) {
    const Tensor<bool> is_hidden = all(x == -std::numeric_limits<T>::infinity(), dim, true);
    return masked_fill(softmax(masked_fill(x, is_hidden, 0), dim), is_hidden, 0);
  });
  table.add(
      "logsumexp|special_logsumexp(self, dim, keepdim=False)",
      []<class T>(In<T> x, const Dims& dims, bool keepdim) { return logsumexp(x, dims, keepdim); });

  // Each pass doubles the length of the run that an element sums.
  table.add("logcumsumexp(self, dim)", []<class T>(In<T> x, Int dim) {
    Tensor<T> sums = x.clone();
    for (Int step = 1; x.dim() > 0 && step < x.size(dim); step *= 2) {
      const Tensor<T> longer = logaddexp(sums.slice(dim, 0, -step), sums.slice(dim, step));
      sums = cat({sums.slice(dim, 0, step), longer}, dim);
    }
    return sums;
  });

  constexpr auto vector_norm = []<class T>(In<T> x, std::optional<double> p, const Dims& dims,
                                           bool keepdim) {
    return norm(x, p.value_or(2), dims, keepdim);
  };
  table.add("linalg_vector_norm(self, ord=2, dim=None, keepdim=False)", vector_norm);
  table.add("norm(self, p=2, dim=None, keepdim=False)", vector_norm);

  table.add(
      "linalg_norm.ord_str|frobenius_norm(self, ord=='fro', dim=None, keepdim=False)",
      []<class T>(In<T> x, const Dims& dims, bool keepdim) { return norm(x, 2, dims, keepdim); });
  // Without `ord`, the norm of a matrix is that of its elements.
  table.add("linalg_norm.default(self, ord=None, dim=None, keepdim=False)", vector_norm);
  table.add("_weight_norm(v, g, dim=0)", []<class T>(In<T> v, In<T> g, Int dim) {
    Ints others;
    for (Int d = 0; d < v.dim(); ++d) {
      if (dim == -1 || d != (dim < 0 ? dim + v.dim() : dim)) others.push_back(d);
    }
    return v * (g / (others.empty() ? abs(v) : norm(v, 2, others, true)));
  });

  table.add(
      "cdist|_cdist_forward(x1, x2, p=2, compute_mode=None)",
      []<class T>(In<T> a, In<T> b, double p, const Value& /*method*/) { return cdist(a, b, p); });
  table.add("dist(self, other, p=2)",
            []<class T>(In<T> a, In<T> b, double p) { return norm(a - b, p); });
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

}  // namespace devsel::detail::graph::aten
