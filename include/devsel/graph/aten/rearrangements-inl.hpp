#pragma once

#include <optional>
#include <vector>

#include <devsel/graph/aten/rearrangements.hpp>
#include <devsel/ops/shape/diagonal.hpp>
#include <devsel/ops/shape/pad.hpp>
#include <devsel/ops/shape/rearrange.hpp>

namespace devsel::detail::graph::aten {

DEVSEL_INLINE void add_padding(Table& table) {
  using Amounts = const std::vector<Integer>&;
  table.add<ComputeTypes>(
      "pad|constant_pad_nd(self, pad, mode='constant', value=None)",
      []<class T>(In<T> x, Amounts amounts, const Value& mode, std::optional<T> value) {
        const auto kind =
            enumerator<PadMode>(mode, {"constant", "reflect", "replicate", "circular"});
        return pad(x, amounts, {kind, static_cast<double>(value.value_or(T{}))});
      });
  table.add<NumberTypes>(
      "reflection_pad1d|reflection_pad2d|reflection_pad3d(self, padding)",
      []<class T>(In<T> x, Amounts amounts) { return pad(x, amounts, {PadMode::reflect}); });
  table.add<NumberTypes>(
      "replication_pad1d|replication_pad2d|replication_pad3d(self, padding)",
      []<class T>(In<T> x, Amounts amounts) { return pad(x, amounts, {PadMode::replicate}); });
}

DEVSEL_INLINE void add_rearrangements(Table& table) {
  add_padding(table);

  table.add<ComputeTypes>("flip(self, dims)", []<class T>(In<T> x, const Ints& dims) {
    return dims.empty() ? x.clone() : flip(x, dims);
  });
  table.add<ComputeTypes>("fliplr(self)", []<class T>(In<T> x) { return flip(x, 1); });
  table.add<ComputeTypes>("flipud(self)", []<class T>(In<T> x) { return flip(x, 0); });
  table.add<ComputeTypes>(
      "rot90(self, k=1, dims=None)", []<class T>(In<T> x, Int turns, const Value& plane) {
        const Ints dims = plane.is_none() ? Ints{0, 1} : read<Ints>(plane);
        if (dims.size() != 2) throw ShapeError("rot90: it takes two dimensions");
        if (turns % 2 == 0) return turns % 4 == 0 ? x.clone() : flip(x, dims);
        return flip(x, dims[(turns & 3) == 1 ? 1 : 0]).transpose(dims[0], dims[1]);
      });
  table.add<ComputeTypes>(
      "roll(self, shifts, dims=[])",
      []<class T>(In<T> x, const Dims& shifts, const Dims& dims) { return roll(x, shifts, dims); });
  table.add<ComputeTypes>("tril(self, diagonal=0)",
                          []<class T>(In<T> x, Int offset) { return tril(x, offset); });
  table.add<ComputeTypes>("triu(self, diagonal=0)",
                          []<class T>(In<T> x, Int offset) { return triu(x, offset); });
  table.add<ComputeTypes>("diag(self, diagonal=0)",
                          []<class T>(In<T> x, Int offset) { return diag(x, offset); });
  table.add<ComputeTypes>(
      "diag_embed(self, offset=0, dim1=-2, dim2=-1)",
      []<class T>(In<T> x, Int offset, Int a, Int b) { return diag_embed(x, offset, a, b); });

  table.add<ComputeTypes>("pixel_shuffle(self, upscale_factor)",
                          []<class T>(In<T> x, Int factor) { return pixel_shuffle(x, factor); });
  table.add<ComputeTypes>("pixel_unshuffle(self, downscale_factor)",
                          []<class T>(In<T> x, Int factor) { return pixel_unshuffle(x, factor); });
  table.untyped("channel_shuffle(self, groups)", [](Any x, Int groups) {
    return x.unflatten(1, {groups, -1}).transpose(1, 2).clone().view(x.shape());
  });

  table.untyped("diagonal_scatter(self, src, offset=0, dim1=0, dim2=1)",
                [](Any x, Any source, Int offset, Int a, Int b) {
                  const AnyTensor result = x.clone();
                  result.diagonal(offset, a, b).copy_(cast(source, x.dtype()));
                  return result;
                });
  table.add<ComputeTypes>("select_scatter(self, src, dim, index)",
                          []<class T>(In<T> x, In<T> source, Int dim, Int index) {
                            return select_scatter(x, source, dim, index);
                          });
  table.add<ComputeTypes>("slice_scatter(self, src, dim=0, start=None, end=None, step=1)",
                          []<class T>(In<T> x, In<T> source, Int dim, std::optional<Int> start,
                                      std::optional<Integer> end, Int step) {
                            return slice_scatter(x, source, dim, start.value_or(0), end, step);
                          });
}

}  // namespace devsel::detail::graph::aten
