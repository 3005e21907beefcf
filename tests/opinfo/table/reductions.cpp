// Reductions, scans, norms and products.

#include "../table.hpp"

namespace opinfo {
namespace {

constexpr const char* over_dims = "input, dim=None, keepdim=False, dtype=None";

ds::VarianceOptions variance_options(const Arguments& in) {
  const std::int64_t unbiased = in.integer("unbiased");
  return {.correction = in.optional_integer("correction").value_or(unbiased),
          .keepdim = in.flag("keepdim")};
}

void add_totals(Table& table) {
  table.add<Elements>("sum", over_dims,
                      [](auto& in) { return ds::sum(in.x(), in.dims("dim"), in.flag("keepdim")); });
  table.add<Elements>("prod", over_dims, [](auto& in) {
    return ds::prod(in.x(), in.dims("dim"), in.flag("keepdim"));
  });
  table.add<Elements>("any", over_dims,
                      [](auto& in) { return ds::any(in.x(), in.dims("dim"), in.flag("keepdim")); });
  table.add<Elements>("all", over_dims,
                      [](auto& in) { return ds::all(in.x(), in.dims("dim"), in.flag("keepdim")); });
  table.add<Floats>("mean", over_dims,
                    [](auto& in) { return ds::mean(in.x(), in.dims("dim"), in.flag("keepdim")); });
  table.add<Floats>("logsumexp", over_dims, [](auto& in) {
    return ds::logsumexp(in.x(), in.dims("dim"), in.flag("keepdim"));
  });
  table.add<Elements>("count_nonzero", over_dims,
                      [](auto& in) { return ds::count_nonzero(in.x(), in.dims("dim")); });

  const char* spread = "input, dim=None, unbiased=True, keepdim=False, correction=None";
  table.add<Floats>("var", spread,
                    [](auto& in) { return ds::var(in.x(), in.dims("dim"), variance_options(in)); });
  table.add<Floats>("std", spread, [](auto& in) {
    return ds::stddev(in.x(), in.dims("dim"), variance_options(in));
  });

  table.add<Elements>("equal", "input, other", [](auto& in) {
    return ds::full<bool>({}, ds::equal(in.x(), in.tensor("other")));
  });
  table.add<Floats>("allclose", "input, other, rtol=1e-5, atol=1e-8", [](auto& in) {
    return ds::full<bool>(
        {}, ds::allclose(in.x(), in.tensor("other"), in.real("rtol"), in.real("atol")));
  });

  const char* along_dim = "input, dim, dtype=None";
  table.add<Elements>("cumsum", along_dim,
                      [](auto& in) { return ds::cumsum(in.x(), in.integer("dim")); });
  table.add<Elements>("cumprod", along_dim,
                      [](auto& in) { return ds::cumprod(in.x(), in.integer("dim")); });
  table.add<Floats>("softmax", along_dim,
                    [](auto& in) { return ds::softmax(in.x(), in.integer("dim")); });
  table.add<Floats>("softmin", along_dim,
                    [](auto& in) { return ds::softmin(in.x(), in.integer("dim")); });
  table.add<Floats>("log_softmax", along_dim,
                    [](auto& in) { return ds::log_softmax(in.x(), in.integer("dim")); });
}

void add_extremes(Table& table) {
  table.add<Elements>("amax", over_dims, [](auto& in) {
    return ds::amax(in.x(), in.dims("dim"), in.flag("keepdim"));
  });
  table.add<Elements>("amin", over_dims, [](auto& in) {
    return ds::amin(in.x(), in.dims("dim"), in.flag("keepdim"));
  });
  table.add<Numbers>("argmax", over_dims, [](auto& in) {
    return ds::argmax(in.x(), in.optional_integer("dim"), in.flag("keepdim"));
  });
  table.unary<Elements>("max.reduction_no_dim", [](auto&& x) { return ds::max(x); });
  table.add<Elements>("max.reduction_with_dim", over_dims, [](auto& in) {
    return ds::max(in.x(), in.integer("dim"), in.flag("keepdim"));
  });
  table.add<Numbers>("argmin", over_dims, [](auto& in) {
    return ds::argmin(in.x(), in.optional_integer("dim"), in.flag("keepdim"));
  });
  table.unary<Elements>("min.reduction_no_dim", [](auto&& x) { return ds::min(x); });
  table.add<Elements>("min.reduction_with_dim", over_dims, [](auto& in) {
    return ds::min(in.x(), in.integer("dim"), in.flag("keepdim"));
  });
}

void add_norms(Table& table) {
  for (const char* name : {"norm", "norm.inf"}) {
    table.add<Floats>(name, "input, p=2, dim=None, keepdim=False", [](auto& in) {
      return ds::norm(in.x(), in.real("p"), in.dims("dim"), in.flag("keepdim"));
    });
  }
  table.add<Floats>("linalg.vector_norm", "input, ord=2, dim=None, keepdim=False", [](auto& in) {
    return ds::norm(in.x(), in.real("ord"), in.dims("dim"), in.flag("keepdim"));
  });
  table.add<Floats>("normalize", "input, p=2, dim=1, eps=1e-12", [](auto& in) {
    return ds::normalize(in.x(), {.p = in.real("p"), .dim = in.dims("dim"), .eps = in.real("eps")});
  });

  table.add<Floats>("cosine_similarity", "input, other, dim=1, eps=1e-8", [](auto& in) {
    return ds::cosine_similarity(in.x(), in.tensor("other"),
                                 {.dim = in.integer("dim"), .eps = in.real("eps")});
  });
  table.add<Floats>(
      "pairwise_distance", "input, other, p=2, eps=1e-6, keepdim=False", [](auto& in) {
        return ds::pairwise_distance(
            in.x(), in.tensor("other"),
            {.p = in.real("p"), .eps = in.real("eps"), .keepdim = in.flag("keepdim")});
      });
  table.add<Floats>("cdist", "input, other, p=2, compute_mode=None", [](auto& in) {
    in.needs_no_option("compute_mode");
    return ds::cdist(in.x(), in.tensor("other"), in.real("p"));
  });
  table.add<Floats>("pdist", "input, p=2",
                    [](auto& in) { return ds::pdist(in.x(), in.real("p")); });
}

void add_products(Table& table) {
  table.add<Numbers>("matmul", "input, other",
                     [](auto& in) { return ds::matmul(in.x(), in.tensor("other")); });
  table.add<Numbers>("mm", "input, other",
                     [](auto& in) { return ds::mm(in.x(), in.tensor("other")); });
  table.add<Numbers>("bmm", "input, other",
                     [](auto& in) { return ds::bmm(in.x(), in.tensor("other")); });
  table.add<Numbers>("dot", "input, other",
                     [](auto& in) { return ds::dot(in.x(), in.tensor("other")); });
  table.add<Numbers>("outer", "input, other",
                     [](auto& in) { return ds::outer(in.x(), in.tensor("other")); });
  for (const char* name : {"addmm", "addmm.decomposed"}) {
    table.add<Floats>(name, "input, a, b, beta=1, alpha=1", [](auto& in) {
      return ds::addmm(in.x(), in.tensor("a"), in.tensor("b"),
                       {.beta = in.real("beta"), .alpha = in.real("alpha")});
    });
  }
  table.add<Numbers>("einsum", "operands, equation", [](auto& in) {
    return ds::einsum(in["equation"].text, in.tensors("operands"));
  });
}

}  // namespace

void add_reductions(Table& table) {
  add_totals(table);
  add_extremes(table);
  add_norms(table);
  add_products(table);
}

}  // namespace opinfo
