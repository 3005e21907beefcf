// Reading and writing by index, sorting, searching and counting.

#include "../table.hpp"

namespace opinfo {
namespace {

ds::Slice slice_of(const Value& slice) {
  std::vector<std::optional<std::int64_t>> parts;
  for (const Value& part : slice.items) {
    parts.push_back(part.is_none() ? std::nullopt : std::optional{part.integer()});
  }
  return {parts[0], parts[1], parts[2].value_or(1)};
}

ds::IndexItem item_of(const Value& item) {
  if (item.is_none()) return ds::new_axis;
  if (item.type == "ellipsis") return ds::ellipsis;
  if (item.type == "slice") return slice_of(item);
  if (item.type == "bool tensor") return item.as<bool>();
  if (item.tensor.defined()) return item.as<std::int64_t>();
  if (item.is_sequence()) return ds::from_vector(item.integers());
  return item.integer();
}

std::vector<ds::IndexItem> items_of(const Value& index) {
  if (index.type != "tuple") return {item_of(index)};

  std::vector<ds::IndexItem> items;
  for (const Value& item : index.items) items.push_back(item_of(item));
  return items;
}

void add_subscripts(Table& table) {
  table.add<Elements>("__getitem__", "input, index",
                      [](auto& in) { return ds::index(in.x(), items_of(in["index"])); });

  const char* put = "input, indices, values, accumulate=False";
  table.add<Elements>("index_put", put, [](auto& in) {
    return ds::index_put(in.x(), items_of(in["indices"]), in.tensor("values"),
                         in.flag("accumulate"));
  });
  table.add<Elements>("index_put_", put, [](auto& in) {
    return ds::index_put_(in.target(), items_of(in["indices"]), in.tensor("values"),
                          in.flag("accumulate"));
  });

  table.add<Elements>("masked_select", "input, mask",
                      [](auto& in) { return ds::masked_select(in.x(), in.mask("mask")); });
  table.add<Elements>("masked_scatter", "input, mask, source", [](auto& in) {
    return ds::masked_scatter(in.x(), in.mask("mask"), in.tensor("source"));
  });
  table.add<Elements>("nonzero", "input, as_tuple=False", [](auto& in) -> Results {
    if (in.flag("as_tuple")) return ds::where(in.x().template to<bool>());
    return ds::nonzero(in.x());
  });

  table.add<Elements>("select_scatter", "input, src, dim, index", [](auto& in) {
    return ds::select_scatter(in.x(), in.tensor("src"), in.integer("dim"), in.integer("index"));
  });
  table.add<Elements>("slice_scatter", "input, src, dim, start, end, step", [](auto& in) {
    return ds::slice_scatter(in.x(), in.tensor("src"), in.integer("dim"), in.integer("start"),
                             in.integer("end"), in.integer("step"));
  });
}

ds::ScatterReduction scatter_reduction(const Arguments& in) {
  return in.choice<ds::ScatterReduction>("reduce", {"sum", "prod", "mean", "amax", "amin"});
}

void add_gathers(Table& table) {
  table.add<Elements>("gather", "input, dim, index", [](auto& in) {
    return ds::gather(in.x(), in.integer("dim"), in.indices("index"));
  });
  table.add<Elements>("index_select", "input, dim, index", [](auto& in) {
    return ds::index_select(in.x(), in.integer("dim"), in.indices("index"));
  });
  table.add<Elements>("index_add", "input, dim, index, source, alpha=True", [](auto& in) {
    return ds::index_add(in.x(), in.integer("dim"), in.indices("index"), in.tensor("source"),
                         in.scalar("alpha"));
  });

  const char* sent = "input, dim, index, src, reduce=None";
  table.add<Elements>("scatter", sent, [](auto& in) {
    return in.with("src", [&](auto&& src) {
      return ds::scatter(in.x(), in.integer("dim"), in.indices("index"), src);
    });
  });
  table.add<Elements>("scatter_", sent, [](auto& in) {
    return in.with("src", [&](auto&& src) {
      return ds::scatter_(in.target(), in.integer("dim"), in.indices("index"), src);
    });
  });
  table.add<Elements>("scatter_add", sent, [](auto& in) {
    return ds::scatter_add(in.x(), in.integer("dim"), in.indices("index"), in.tensor("src"));
  });
  table.add<Elements>("scatter_add_", sent, [](auto& in) {
    return ds::scatter_add_(in.target(), in.integer("dim"), in.indices("index"), in.tensor("src"));
  });
  for (const char* name : {"scatter_reduce.sum", "scatter_reduce.prod", "scatter_reduce.mean",
                           "scatter_reduce.amax", "scatter_reduce.amin"}) {
    table.add<Numbers>(name, "input, dim, index, src, reduce, include_self=True", [](auto& in) {
      return ds::scatter_reduce(in.x(), in.integer("dim"), in.indices("index"), in.tensor("src"),
                                scatter_reduction(in), {.include_self = in.flag("include_self")});
    });
  }
}

template <class T>
Results requested(const Arguments& in, const ds::Unique<T>& found) {
  Results results = found.values;
  if (in.flag("return_inverse")) results.tensors.emplace_back(found.inverse);
  if (in.flag("return_counts")) results.tensors.emplace_back(found.counts);
  return results;
}

ds::SearchOptions search_options(const Arguments& in) {
  const bool is_right = in.flag("right");
  return {.right = is_right || (in.has("side") && in.choice<bool>("side", {"left", "right"}))};
}

void add_orderings(Table& table) {
  const char* sorted = "input, dim=-1, descending=False, stable=False";
  table.add<Elements>("sort", sorted, [](auto& in) {
    in.needs_no_option("stable");
    return ds::sort(in.x(), in.integer("dim"), in.flag("descending"));
  });
  table.add<Elements>("argsort", sorted, [](auto& in) {
    in.needs_no_option("stable");
    return ds::argsort(in.x(), in.integer("dim"), in.flag("descending"));
  });
  table.add<Numbers>("topk", "input, k, dim=-1, largest=True, sorted=True", [](auto& in) {
    return ds::topk(in.x(), in.integer("k"), in.integer("dim"), in.flag("largest"));
  });

  const char* distinct = "input, sorted=True, return_inverse=False, return_counts=False, dim=None";
  table.add<Elements>("unique", distinct, [](auto& in) {
    in.needs_no_option("sorted");
    return requested(in, ds::unique(in.x(), {.dim = in.optional_integer("dim")}));
  });
  table.add<Elements>("unique_consecutive", distinct, [](auto& in) {
    return requested(in, ds::unique_consecutive(in.x(), {.dim = in.optional_integer("dim")}));
  });

  const char* searched = "input, other, out_int32=False, right=False, side=None, sorter=None";
  table.add<Numbers>("searchsorted", searched, [](auto& in) {
    return ds::searchsorted(in.x(), in.tensor("other"), search_options(in));
  });
  table.add<Numbers>("bucketize", searched, [](auto& in) {
    return ds::bucketize(in.x(), in.tensor("other"), search_options(in));
  });

  table.add<Integers>("one_hot", "input, num_classes=-1",
                      [](auto& in) { return ds::one_hot(in.x(), in.integer("num_classes")); });
  table.add<Integers>("bincount", "input, weights=None, minlength=0", [](auto& in) -> Results {
    if (!in.has("weights")) return ds::bincount(in.x(), in.integer("minlength"));

    // The samples' weights are integers, which PyTorch converts in this way.
    const auto weights = in.tensor("weights").template to<double>();
    return ds::bincount(in.x(), weights, in.integer("minlength"));
  });
}

}  // namespace

void add_indexing(Table& table) {
  add_subscripts(table);
  add_gathers(table);
  add_orderings(table);
}

}  // namespace opinfo
