#include <cstdint>
#include <utility>
#include <vector>

#include "support/op_table.hpp"

namespace devsel::test::shape_ops_test {

TEST_CASE("rearranging agrees with PyTorch", "[table]") {
  OpTable table{"ops/shape/reference.txt"};
  const std::vector<Case> cubes = each_of({{2, 3, 4}, {3, 1, 3}, {2, 0, 3}});
  const auto row = [&](const char* expression, auto function) {
    table.add<Floats>(expression, cubes, [function](const auto& in) { return function(in.a); });
  };

  row("a.flip(0, -1)", [](const auto& a) { return flip(a, {0, -1}); });
  row("a.roll((1, -5), (0, 2))", [](const auto& a) { return roll(a, {1, -5}, {0, 2}); });
  row("a.roll(4)", [](const auto& a) { return roll(a, 4); });
  row("a.repeat(2, 1, 3, 2)", [](const auto& a) { return a.repeat(2, 1, 3, 2); });
  row("a.tile(2)", [](const auto& a) { return tile(a, {2}); });
  row("a.repeat_interleave(2, 1)", [](const auto& a) { return repeat_interleave(a, 2, 1); });
  row("a.repeat_interleave(torch.arange(a.size(2)) % 3, 2)",
      [](const auto& a) { return repeat_interleave(a, arange(a.size(2), a.device()) % 3, 2); });
  row("a.tril(-1)", [](const auto& a) { return tril(a, -1); });
  row("a.triu(1)", [](const auto& a) { return triu(a, 1); });
  row("a.diagonal(1, 0, 2)", [](const auto& a) { return diagonal(a, 1, 0, 2); });
  row("a.diagonal(-1, 2, 1)", [](const auto& a) { return diagonal(a, -1, 2, 1); });
  row("a.diag_embed(-1)", [](const auto& a) { return diag_embed(a, -1); });
  row("a.diag_embed(1, 2, 0)", [](const auto& a) { return diag_embed(a, 1, 2, 0); });
  row("a[:1].squeeze((0, -2))", [](const auto& a) { return a.slice(0, 0, 1).squeeze({0, -2}); });
  row("a[0].diag(1)", [](const auto& a) { return diag(a[0], 1); });
  row("torch.cat(a.unbind(2))", [](const auto& a) { return cat(unbind(a, 2)); });
  row("a.movedim(0, 2).unflatten(1, (1, -1))",
      [](const auto& a) { return unflatten(movedim(a, 0, 2), 1, {1, -1}); });
  row("a.unfold(2, 2, 1)", [](const auto& a) { return a.unfold(2, 2, 1); });
  row("a.unfold(2, 2, 1).unfold(0, 2, 1)",
      [](const auto& a) { return a.unfold(2, 2, 1).unfold(0, 2, 1); });
  row("a.select_scatter(a[1] * 2, 0, 0)",
      [](const auto& a) { return select_scatter(a, a[1] * 2, 0, 0); });
  row("a.slice_scatter(a[..., :1] * 2, 2, 1, 2)",
      [](const auto& a) { return slice_scatter(a, a.slice(2, 0, 1) * 2, 2, 1, 2); });

  const std::vector<Case> images = each_of({{2, 8, 2, 4}, {4, 2, 2}});
  table.add<Floats>("F.pixel_shuffle(a, 2)", images,
                    [](const auto& in) { return pixel_shuffle(in.a, 2); });
  table.add<Floats>("F.pixel_unshuffle(a, 2)", images,
                    [](const auto& in) { return pixel_unshuffle(in.a, 2); });
  table.add<Floats>("(a * 1).as_strided((3, 3), (2, 1), 1)", each_of({{9}}),
                    [](const auto& in) { return (in.a * 1).as_strided({3, 3}, {2, 1}, 1); });
  table.add<Floats>(
      "torch.stack(torch.meshgrid(a, b, c, indexing='xy'))", {{{{{2}}, {{3}}, {{}}}}},
      [](const auto& in) { return stack(meshgrid({in.a, in.b, in.c}, Indexing::xy)); });
  table.check();
}

TEST_CASE("padding agrees with PyTorch", "[table]") {
  OpTable table{"ops/shape/pad_reference.txt"};
  using enum PadMode;
  for (const auto& [name, mode] : {std::pair{"constant", constant},
                                   {"reflect", reflect},
                                   {"replicate", replicate},
                                   {"circular", circular}}) {
    table.add<Floats>(
        fmt::format("F.pad(a, (1, 3, 2, 0), '{}')", name), each_of({{2, 3, 4}, {1, 2, 3, 5}}),
        [how = mode](const auto& in) { return pad(in.a, {1, 3, 2, 0}, {.mode = how}); });
    table.add<Floats>(fmt::format("F.pad(a, (2, -1), '{}')", name), each_of({{2, 4}}),
                      [how = mode](const auto& in) { return pad(in.a, {2, -1}, {.mode = how}); });
  }
  table.add<AllTypes>("F.pad(a, (-1, 2, 0, 1), value=1)", each_of({{2, 3}, {0, 1}}),
                      [](const auto& in) { return pad(in.a, {-1, 2, 0, 1}, {.value = 1}); });
  table.check();
}

TEST_CASE("a rearranged copy never shares its source's memory") {
  const auto x = counting({2, 2});
  for (const auto& copy : {x.repeat(1, 1), flip(x, {}), roll(x, 0), repeat_interleave(x, 1, 0),
                           pad(x, {0, 0}, {PadMode::reflect}), pixel_shuffle(x.unsqueeze(0), 1)}) {
    copy.zero_();
  }
  check_values(x, {0, 1, 2, 3});
}

TEST_CASE("a view says where in its memory it starts") {
  const auto x = counting({2, 1, 3});
  CHECK(x.storage_offset() == 0);
  CHECK(x.squeeze({1})[1].slice(0, 2).storage_offset() == 5);
}

TEST_CASE("a rearrangement that does not fit is explained") {
  const auto x = counting({2, 3});
  CHECK_ERROR(ShapeError, "dimension 1 of shape [2, 3] can take at most 2",
              pad(x, {3, 0}, {PadMode::reflect}));
  CHECK_ERROR(ShapeError, "amounts -2 and -2 do not fit", pad(x, {-2, -2}));
  CHECK_ERROR(ShapeError, "not 3 amounts", pad(x, {1, 1, 1}));
  CHECK_ERROR(Error, "0.5 does not fit in int32",
              pad(x.to<std::int32_t>(), {1, 1}, {.value = 0.5}));
  CHECK_ERROR(ShapeError, "repeat: [2] has fewer entries", x.repeat(2));
  CHECK_ERROR(Error, "repeats must not be negative",
              repeat_interleave(x, make<std::int64_t>({2, -1}), 0));
  CHECK_ERROR(ShapeError, "roll: shifts [1, 1] need", roll(x, {1, 1}, 0));
  CHECK_ERROR(ShapeError, "windows of 4 in steps of 1 do not fit", x.unfold(1, 4, 1));
  CHECK_ERROR(Error, "share one place", x.unfold(1, 2, 1) += 1);
  CHECK_ERROR(ShapeError, "reaches outside", x.as_strided({4}, {2}));
  CHECK_ERROR(ShapeError, "tril: shape [3]", tril(x[0]));
  CHECK_ERROR(ShapeError, "diag_embed: dimensions 2 and -1 must differ", diag_embed(x, 0, 2, -1));
  CHECK_ERROR(ShapeError, "squeeze: [1, -1] names dimension 1 twice", x.squeeze({1, -1}));
}

}  // namespace devsel::test::shape_ops_test
