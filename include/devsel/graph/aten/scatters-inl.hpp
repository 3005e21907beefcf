#pragma once

#include <devsel/graph/aten/scatters.hpp>
#include <devsel/ops/indexing/scatter.hpp>

namespace devsel::detail::graph::aten {

/// A number is sent to every place.
template <class T>
Tensor<T> source_for(In<Int> index, In<T> source) {
  return source.dim() == 0 ? source.to(index.device()).expand(index.shape()) : source;
}

DEVSEL_INLINE ScatterReduction reduction_named(const Value& name) {
  return enumerator<ScatterReduction>(name, {"sum", "prod", "mean", "amax", "amin"});
}

DEVSEL_INLINE void add_scatters(Table& table) {
  constexpr auto replace = []<class T>(In<T> x, Int dim, In<Int> index, In<T> source) {
    return scatter(x, dim, index, source_for(index, source));
  };
  table.add<ComputeTypes>("scatter(self, dim, index, src)", replace);
  table.add<ComputeTypes>("scatter(self, dim, index, value)", replace);

  constexpr auto combine = []<class T>(AsNumber<T> x, Int dim, In<Int> index, AsNumber<T> source,
                                       const Value& how) {
    return scatter_reduce(x, dim, index, source_for(index, source),
                          enumerator<ScatterReduction>(how, {"add", "multiply"}))
        .template to<T>();
  };
  table.add<ComputeTypes>("scatter(self, dim, index, src, reduce)", combine);
  table.add<ComputeTypes>("scatter(self, dim, index, value, reduce)", combine);

  table.add<ComputeTypes>("scatter_add(self, dim, index, src)",
                          []<class T>(In<T> x, Int dim, In<Int> index, In<T> source) {
                            return scatter_add(x, dim, index, source);
                          });
  table.add<ComputeTypes>("scatter_reduce(self, dim, index, src, reduce, include_self=True)",
                          []<class T>(AsNumber<T> x, Int dim, In<Int> index, AsNumber<T> source,
                                      const Value& how, bool include_self) {
                            return scatter_reduce(x, dim, index, source, reduction_named(how),
                                                  {include_self})
                                .template to<T>();
                          });
  table.add<NumberTypes>("index_reduce(self, dim, index, source, reduce, include_self=True)",
                         []<class T>(In<T> x, Int dim, In<Int> index, In<T> source,
                                     const Value& how, bool include_self) {
                           Shape line = source.shape();
                           for (int d = 0; d < line.dim(); ++d) {
                             if (d != existing_dim("index_reduce", dim, line)) line[d] = 1;
                           }
                           return scatter_reduce(x, dim, index.reshape(line).expand(source.shape()),
                                                 source, reduction_named(how), {include_self});
                         });

  // Unpooling's other settings serve only to compute `output_size`.
  table.add("max_unpool2d|max_unpool3d(self, indices, output_size, stride=None, padding=None)",
            []<class T>(In<T> x, In<Int> index, const Shape& size, const Value& /*stride*/,
                        const Value& /*padding*/) {
              const Tensor<T> rows = x.flatten(-size.dim());
              Shape shape = rows.shape();
              shape[-1] = size.numel();
              return scatter(zeros<T>(shape, x.device()), -1, index.flatten(-size.dim()), rows)
                  .unflatten(-1, size);
            });
}

}  // namespace devsel::detail::graph::aten
