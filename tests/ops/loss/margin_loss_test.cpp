#include <cmath>
#include <limits>

#include "support/op_table.hpp"

namespace devsel::test::margin_loss_test {

/// `index` is 0 or 1.
Case labelled_pair(const Shape& first, const Shape& second, const Shape& labels) {
  return {{{first}, {second}}, Values{labels, 0, 2}};
}

Case triplet(const Shape& shape) { return {{{shape}, {shape}, {shape}}}; }

TEST_CASE("margin losses agree with PyTorch", "[table]") {
  OpTable table{"ops/loss/margin_reference.txt"};
  table.add<Floats>("F.margin_ranking_loss(a, b, 2 * index - 1, margin=0.5)",
                    {labelled_pair({}, {}, {}), labelled_pair({0}, {0}, {0}),
                     labelled_pair({9}, {9}, {9}), labelled_pair({3, 4}, {3, 1}, {1, 4})},
                    [](const auto& in) {
                      return margin_ranking_loss(in.a, in.b, (2 * in.index) - 1, {.margin = 0.5});
                    });
  table.add<Floats>("F.cosine_embedding_loss(a, b, 2 * index - 1, margin=-0.2, reduction='none')",
                    {labelled_pair({4}, {4}, {}), labelled_pair({0, 3}, {0, 3}, {0}),
                     labelled_pair({9, 3}, {9, 3}, {9}), labelled_pair({5, 3}, {1, 3}, {5})},
                    [](const auto& in) {
                      return cosine_embedding_loss(in.a, in.b, (2 * in.index) - 1,
                                                   {-0.2, Reduction::none});
                    });

  table.add<Floats>("F.triplet_margin_loss(a, b, c)",
                    {triplet({}),
                     triplet({4}),
                     triplet({0, 3}),
                     triplet({2, 0}),
                     triplet({2, 3, 4}),
                     {{{{5, 3}}, {{1, 3}}, {{5, 1}}}}},
                    [](const auto& in) { return triplet_margin_loss(in.a, in.b, in.c); });
  for (const double p : {0.75, 1.0, 3.0, std::numeric_limits<double>::infinity()}) {
    table.add<Floats>(
        fmt::format(
            "F.triplet_margin_loss(a, b, c, 2.0, float('{}'), 0.01, True, reduction='none')", p),
        {triplet({6, 3})}, [p](const auto& in) {
          return triplet_margin_loss(in.a, in.b, in.c, {2, p, 0.01, true, Reduction::none});
        });
  }
  table.check();
}

TEST_CASE("cosine_embedding_loss is right for huge vectors, and finite for zeros") {
  const auto first = make({{3e30, 4e30}, {0, 0}}).requires_grad_();
  const auto losses = cosine_embedding_loss(first, make({{1e30, 0}, {1, 0}}), make({1, 1}),
                                            {.reduction = Reduction::none});
  sum(losses).backward();

  check_values(losses, {0.4, 1});
  check_values(first.grad()[0] * 1e30, {-0.128, 0.096});
  check_values(first.grad()[1], {-1e6, 0});
}

TEST_CASE("triplet_margin_loss is right for huge distances, and has no gradient at zero ones") {
  for (const double p : {0.5, 2.0, 3.0}) {
    const auto anchor = make({0, 0}).requires_grad_();
    const auto loss =
        triplet_margin_loss(anchor, make({1e30, 0}), make({0, 0}), {.p = p, .eps = 0});
    loss.backward();

    check_values(loss, {1e30});
    check_values(anchor.grad(), {-1, 0});
  }
}

TEST_CASE("bad options and shapes of margin losses are named") {
  const auto x = counting({2, 3});
  CHECK_ERROR(ShapeError, "margin_ranking_loss: shapes [2, 3], [2, 3] and [3] must have the same",
              margin_ranking_loss(x, x, x[0]));
  CHECK_ERROR(Error, "margin_ranking_loss: margin must be finite",
              margin_ranking_loss(x, x, x, {.margin = std::nan("")}));
  CHECK_ERROR(ShapeError, "cosine_embedding_loss: expected shapes [N, D], [N, D] and [N]",
              cosine_embedding_loss(x, x, x));
  CHECK_ERROR(ShapeError, "triplet_margin_loss: shapes [2, 3] and [3, 2] do not broadcast",
              triplet_margin_loss(x, x, x.t()));
  CHECK_ERROR(Error, "triplet_margin_loss: margin must be above 0, but it is 0",
              triplet_margin_loss(x, x, x, {.margin = 0}));
  CHECK_ERROR(Error, "triplet_margin_loss: p must be above 0, but it is -1",
              triplet_margin_loss(x, x, x, {.p = -1}));
}

}  // namespace devsel::test::margin_loss_test
