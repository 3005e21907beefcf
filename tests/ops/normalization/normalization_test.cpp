#include <limits>
#include <vector>

#include "support/op_table.hpp"

namespace devsel::test::normalization_test {

/// An input, then a weight, a bias, a running mean and a running variance.
Case batch(const Shape& x) {
  const Shape channels{x[1]};
  return {{{x, -3, 5}, {channels}, {channels}, {channels, -1, 2, false}, {channels, 2, 6, false}}};
}

Case rows(const Shape& x, const Shape& last) { return {{{x, -3, 5}, {last}, {last}}}; }

TEST_CASE("normalisation agrees with PyTorch", "[table]") {
  OpTable table{"ops/normalization/reference.txt"};
  // The last two have so few channels that a GPU cuts each into parts.
  const std::vector<Case> batches{batch({5, 3}),       batch({3, 70}),   batch({2, 3, 4}),
                                  batch({3, 2, 5, 7}), batch({1, 2, 3}), batch({4, 2, 1, 1}),
                                  batch({3, 2, 2801}), batch({1100, 5})};
  const auto train = [](const auto& in) {
    return batch_norm(in.a, in.d, in.e, in.b, in.c, true, 0.3, 1e-3);
  };

  table.add<Floats>("F.batch_norm(a, d, e, b, c, True, 0.3, 1e-3)", batches, train);
  table.add<Floats>("(F.batch_norm(a, d, e, b, c, True, 0.3, 1e-3), d + 2 * e)[1]", batches,
                    [train](const auto& in) {
                      train(in);
                      return in.d + (2 * in.e);
                    });
  table.add<Floats>("F.batch_norm(a, d, e, b, c)", batches,
                    [](const auto& in) { return batch_norm(in.a, in.d, in.e, in.b, in.c); });
  table.add<Floats>("F.batch_norm(a, None, None, training=True)", {batch({2, 3, 4})},
                    [](const auto& in) { return batch_norm(in.a, {}, {}, {}, {}, true); });

  const std::vector<Case> layers{
      rows({6}, {6}),         rows({3, 1}, {1}),    rows({0, 4}, {4}),      rows({2, 3, 5}, {3, 5}),
      rows({2, 5, 67}, {67}), rows({1100, 5}, {5}), rows({1, 8300}, {8300})};
  table.add<Floats>("F.layer_norm(a, b.shape, b, c)", layers,
                    [](const auto& in) { return layer_norm(in.a, in.b.shape(), in.b, in.c); });
  table.add<Floats>("F.layer_norm(a, [5], eps=0.5)", {rows({3, 5}, {5})},
                    [](const auto& in) { return layer_norm(in.a, {5}, {}, {}, 0.5); });
  table.check();
}

TEST_CASE("a large mean does not swamp a small variance") {
  const auto narrow = make<float>({1e7, 1e7 + 1, 1e7, 1e7 + 1});
  const auto wide = make<double>({1e15, 1e15 + 1, 1e15, 1e15 + 1});

  check_values(layer_norm(narrow, {4}, {}, {}, 0), {-1, 1, -1, 1});
  check_values(layer_norm(wide, {4}, {}, {}, 0), {-1, 1, -1, 1});
  check_values(batch_norm(narrow.view({4, 1}), {}, {}, {}, {}, true, 0.1, 0), {-1, 1, -1, 1});
}

TEST_CASE("a NaN spoils its own row and no other") {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  check_values(layer_norm(make({{1, nan}, {1, 3}}), {2}, {}, {}, 0), {nan, nan, -1, 1});
}

TEST_CASE("an empty batch leaves the running statistics alone") {
  const auto mean = make({1, 2});
  const auto variance = make({3, 4});
  const auto weight = make({1, 1}).requires_grad_();
  sum(batch_norm(counting({0, 2, 3}), mean, variance, weight, {}, true)).backward();

  check_values(mean, {1, 2});
  check_values(variance, {3, 4});
  check_values(weight.grad(), {0, 0});
}

TEST_CASE("updating the running statistics counts as changing them in place") {
  const auto mean = make({0, 0});
  const auto variance = make({1, 1});
  const auto x = make({1, 2}).requires_grad_();
  const auto uses_mean = sum(x * mean);
  const auto uses_variance = sum(x * variance);
  batch_norm(counting({3, 2}), mean, variance, {}, {}, true);

  CHECK_ERROR(Error, "changed in place", uses_mean.backward());
  CHECK_ERROR(Error, "changed in place", uses_variance.backward());
}

TEST_CASE("normalisation that does not fit is explained") {
  const auto x = counting({2, 3});
  const auto three = counting({3});
  const auto two = counting({2});

  CHECK_ERROR(ShapeError, "batch_norm: expected an input of shape [N, C, ...], but got [3]",
              batch_norm(three, three, three));
  CHECK_ERROR(ShapeError, "more than one value for each channel, but the input has shape [1, 3]",
              batch_norm(counting({1, 3}), three, three, {}, {}, true));
  CHECK_ERROR(ShapeError, "running_var has shape [2], but an input of shape [2, 3] needs [3]",
              batch_norm(x, three, two));
  CHECK_ERROR(ShapeError, "batch_norm: weight has shape [2]", batch_norm(x, three, three, two));
  CHECK_ERROR(Error, "both running_mean and running_var", batch_norm(x, three, {}));
  CHECK_ERROR(Error, "needed unless training", batch_norm(x, {}, {}));
  CHECK_ERROR(Error, "have no gradient", batch_norm(x, three.clone().requires_grad_(), three));
  CHECK_ERROR(ShapeError,
              "layer_norm: an input of shape [2, 3] does not end in normalized_shape [2]",
              layer_norm(x, {2}));
  CHECK_ERROR(ShapeError, "does not end in", layer_norm(x, {1, 2, 3}));
  CHECK_ERROR(ShapeError, "normalized_shape is empty", layer_norm(x, {}));
  CHECK_ERROR(ShapeError, "layer_norm: bias has shape [2]", layer_norm(x, {3}, three, two));
}

}  // namespace devsel::test::normalization_test
