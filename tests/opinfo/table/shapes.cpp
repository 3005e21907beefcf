// Views, and ops that rearrange, repeat or join tensors.

#include "../table.hpp"

namespace opinfo {
namespace {

/// For an argument that PyTorch also takes as a list of one.
std::int64_t only_integer(const Arguments& in, const char* name) {
  const auto all = in.integers(name);
  if (all.size() != 1) in[name].refuse();
  return all.front();
}

void add_views(Table& table) {
  table.add<Elements>("view", "input, size",
                      [](auto& in) { return in.x().view(in.shape("size")); });
  table.add<Elements>("reshape", "input, *shape", [](auto& in) {
    const Value& shape = in["shape"];
    return in.x().reshape(shape.items.size() == 1 ? shape.items.front().integers()
                                                  : shape.integers());
  });
  table.add<Elements>("flatten", "input, start_dim=0, end_dim=-1", [](auto& in) {
    return in.x().flatten(in.integer("start_dim"), in.integer("end_dim"));
  });
  table.add<Elements>("unflatten", "input, dim, sizes", [](auto& in) {
    return ds::unflatten(in.x(), in.integer("dim"), in.shape("sizes"));
  });
  table.add<Elements>("squeeze", "input, dim=None", [](auto& in) {
    return in.has("dim") ? in.x().squeeze(in.integer("dim")) : in.x().squeeze();
  });
  table.add<Elements>("squeeze.multiple", "input, dims",
                      [](auto& in) { return in.x().squeeze(in.shape("dims")); });
  table.add<Elements>("unsqueeze", "input, dim",
                      [](auto& in) { return in.x().unsqueeze(in.integer("dim")); });
  table.add<Elements>("expand", "input, size",
                      [](auto& in) { return in.x().expand(in.shape("size")); });

  table.unary<Elements>("t", [](auto&& x) { return x.t(); });
  table.add<Elements>("transpose", "input, a, b",
                      [](auto& in) { return in.x().transpose(in.integer("a"), in.integer("b")); });
  table.add<Elements>("permute", "input, dims",
                      [](auto& in) { return in.x().permute(in.shape("dims")); });
  table.add<Elements>("movedim", "input, source, destination", [](auto& in) {
    return ds::movedim(in.x(), only_integer(in, "source"), only_integer(in, "destination"));
  });

  table.add<Elements>("select", "input, dim, index", [](auto& in) {
    return in.x().select(in.integer("dim"), in.integer("index"));
  });
  table.add<Elements>("narrow", "input, dim, start, length", [](auto& in) {
    return in.x().narrow(in.integer("dim"), in.integer("start"), in.integer("length"));
  });
  table.add<Elements>("slice", "input, dim=0, start=0, end=None, step=1", [](auto& in) {
    return in.x().slice(in.integer("dim"), in.integer("start"), in.optional_integer("end"),
                        in.integer("step"));
  });
  table.add<Elements>("diagonal", "input, offset=0, dim1=0, dim2=1", [](auto& in) {
    return ds::diagonal(in.x(), in.integer("offset"), in.integer("dim1"), in.integer("dim2"));
  });
  table.add<Elements>("Tensor.unfold", "input, dim, size, step", [](auto& in) {
    return in.x().unfold(in.integer("dim"), in.integer("size"), in.integer("step"));
  });
  for (const char* name : {"as_strided", "as_strided.partial_views"}) {
    table.add<Elements>(name, "input, size, stride, storage_offset=None", [](auto& in) {
      return in.x().as_strided(in.shape("size"), in.shape("stride"),
                               in.optional_integer("storage_offset"));
    });
  }
}

ds::Tensor<std::int64_t> layout_of(const ds::AnyTensor& x) {
  std::vector<std::int64_t> facts{x.numel(), x.storage_offset(), x.is_contiguous() ? 1 : 0};
  for (int d = 0; d < x.dim(); ++d) facts.insert(facts.end(), {x.size(d), x.stride(d)});
  return ds::from_vector(facts);
}

void add_copies(Table& table) {
  table.add<Elements>("clone", "input, memory_format=None",
                      [](auto& in) { return in.x().clone(); });
  table.add<Elements>("contiguous", "input, memory_format=torch.contiguous_format",
                      [](auto& in) { return in.x().contiguous(); });
  table.add<Elements>("resize_", "input, size", [](auto& in) {
    auto x = in.x().clone();
    return x.resize_(in.shape("size"));
  });
  table.add<Elements>("item", "input", []<class T>(const ArgumentsOf<T>& in) {
    return ds::full<T>({}, in.x().item());
  });
  table.add<Floats>("layout", "input, dim, start, length", [](auto& in) {
    return layout_of(in.x().narrow(in.integer("dim"), in.integer("start"), in.integer("length")));
  });

  table.add<Elements>("flip", "input, dims",
                      [](auto& in) { return ds::flip(in.x(), in.dims("dims")); });
  table.add<Elements>("roll", "input, shifts, dims=()", [](auto& in) {
    return ds::roll(in.x(), in.dims("shifts"), in.dims("dims"));
  });
  table.add<Elements>("pixel_shuffle", "input, upscale_factor", [](auto& in) {
    return ds::pixel_shuffle(in.x(), in.integer("upscale_factor"));
  });
  table.add<Elements>("pixel_unshuffle", "input, downscale_factor", [](auto& in) {
    return ds::pixel_unshuffle(in.x(), in.integer("downscale_factor"));
  });

  table.add<Elements>("tril", "input, diagonal=0",
                      [](auto& in) { return ds::tril(in.x(), in.integer("diagonal")); });
  table.add<Elements>("triu", "input, diagonal=0",
                      [](auto& in) { return ds::triu(in.x(), in.integer("diagonal")); });
  table.add<Elements>("diag", "input, diagonal=0",
                      [](auto& in) { return ds::diag(in.x(), in.integer("diagonal")); });
  table.add<Elements>("diag_embed", "input, offset=0, dim1=-2, dim2=-1", [](auto& in) {
    return ds::diag_embed(in.x(), in.integer("offset"), in.integer("dim1"), in.integer("dim2"));
  });

  table.add<Elements>("repeat", "input, repeats",
                      [](auto& in) { return ds::repeat(in.x(), in.shape("repeats")); });
  table.add<Elements>("tile", "input, dims",
                      [](auto& in) { return ds::tile(in.x(), in.shape("dims")); });
  table.add<Elements>("repeat_interleave", "input, repeats, dim=None, output_size=None",
                      [](auto& in) {
                        const auto dim = in.optional_integer("dim");
                        if (in["repeats"].tensor.defined())
                          return ds::repeat_interleave(in.x(), in.indices("repeats"), dim);
                        return ds::repeat_interleave(in.x(), in.integer("repeats"), dim);
                      });
}

template <class T>
ds::Tensor<T> padded(const ArgumentsOf<T>& in) {
  const auto amounts = in.integers("pad");
  const auto mode =
      in.template choice<ds::PadMode>("mode", {"constant", "reflect", "replicate", "circular"});
  return ds::pad(in.x(), {amounts.begin(), amounts.end()},
                 {.mode = mode, .value = in.real("value")});
}

ds::Indexing indexing_of(const Arguments& in) {
  return in.choice<ds::Indexing>("indexing", {"ij", "xy"});
}

void add_joins(Table& table) {
  table.add<Elements>("cat", "tensors, dim=0",
                      [](auto& in) { return ds::cat(in.tensors("tensors"), in.integer("dim")); });
  table.add<Elements>("stack", "tensors, dim=0",
                      [](auto& in) { return ds::stack(in.tensors("tensors"), in.integer("dim")); });
  table.add<Elements>("split", "input, size, dim=0", [](auto& in) {
    return ds::split(in.x(), in.integer("size"), in.integer("dim"));
  });
  for (const char* name : {"split.list_args", "split_with_sizes"}) {
    table.add<Elements>(name, "input, sizes, dim=0", [](auto& in) {
      return ds::split(in.x(), in.integers("sizes"), in.integer("dim"));
    });
  }
  table.add<Elements>("chunk", "input, chunks, dim=0", [](auto& in) {
    return ds::chunk(in.x(), in.integer("chunks"), in.integer("dim"));
  });
  table.add<Elements>("unbind", "input, dim=0",
                      [](auto& in) { return ds::unbind(in.x(), in.integer("dim")); });
  table.add<Elements>("meshgrid.list_of_tensors", "tensors, indexing='ij'", [](auto& in) {
    return ds::meshgrid(in.tensors("tensors"), indexing_of(in));
  });

  table.add<Elements>("pad.constant", "input, pad, mode='constant', value=0",
                      [](auto& in) { return padded(in); });
  for (const char* name :
       {"pad.reflect", "pad.replicate", "pad.replicate_negative", "pad.circular"}) {
    table.add<Numbers>(name, "input, pad, mode='constant', value=0",
                       [](auto& in) { return padded(in); });
  }
}

}  // namespace

void add_shapes(Table& table) {
  add_views(table);
  add_copies(table);
  add_joins(table);
}

}  // namespace opinfo
