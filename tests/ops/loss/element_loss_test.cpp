#include <cmath>
#include <limits>
#include <vector>

#include "support/op_table.hpp"

namespace devsel::test::element_loss_test {

constexpr double inf = std::numeric_limits<double>::infinity();
constexpr double nan = std::numeric_limits<double>::quiet_NaN();

/// An input from `low` to `high`, a target from 0 to 1, and two weights for each column.
std::vector<Case> targets_for(double low, double high) {
  std::vector<Case> cases;
  for (const Shape& shape : {Shape{}, Shape{0, 3}, Shape{3, 5}, Shape{3, 37}}) {
    const Shape row = shape.empty() ? shape : shape.without(0);
    cases.push_back(
        {{{shape, low, high}, {shape, 0.05, 1}, {row, 0.5, 2, false}, {row, 0, 3, false}}});
  }
  return cases;
}

TEST_CASE("losses of each element agree with PyTorch", "[table]") {
  OpTable table{"ops/loss/element_reference.txt"};
  const std::vector<Case> reals = targets_for(-4, 4);
  table.add<Floats>("F.l1_loss(a, b)", reals, [](const auto& in) { return l1_loss(in.a, in.b); });
  table.add<Floats>(
      "F.smooth_l1_loss(a, b, reduction='none', beta=1.5)", reals, [](const auto& in) {
        return smooth_l1_loss(in.a, in.b, {.reduction = Reduction::none, .beta = 1.5});
      });
  table.add<Floats>("F.smooth_l1_loss(a, b, beta=0.0)", reals,
                    [](const auto& in) { return smooth_l1_loss(in.a, in.b, {.beta = 0}); });
  table.add<Floats>("F.huber_loss(a, b, reduction='sum', delta=2.0)", reals, [](const auto& in) {
    return huber_loss(in.a, in.b, {.reduction = Reduction::sum, .delta = 2});
  });

  table.add<Floats>("F.kl_div(a, b, reduction='batchmean')", reals, [](const auto& in) {
    return kl_div(in.a, in.b, {.reduction = Reduction::batchmean});
  });
  table.add<Floats>("F.kl_div(a, b, log_target=True)", {reals[2], {{{{2, 3}}, {{3}, -2, 0}}}},
                    [](const auto& in) { return kl_div(in.a, in.b, {.log_target = true}); });

  const std::vector<Case> probabilities = targets_for(0.05, 0.95);
  table.add<Floats>("F.binary_cross_entropy(a, b)", probabilities,
                    [](const auto& in) { return binary_cross_entropy(in.a, in.b); });
  table.add<Floats>(
      "F.binary_cross_entropy(a, b, c, reduction='none')", probabilities,
      [](const auto& in) { return binary_cross_entropy(in.a, in.b, {in.c, Reduction::none}); });
  table.add<Floats>("F.binary_cross_entropy_with_logits(a, b, c)", reals, [](const auto& in) {
    return binary_cross_entropy_with_logits(in.a, in.b, {.weight = in.c});
  });
  table.add<Floats>("F.binary_cross_entropy_with_logits(a, b, c, reduction='none', pos_weight=d)",
                    reals, [](const auto& in) {
                      return binary_cross_entropy_with_logits(in.a, in.b,
                                                              {Reduction::none, in.c, in.d});
                    });

  // PyTorch's own function gives its weights no gradient.
  table.add<Floats>(
      "(c * (d * b * F.softplus(-a) + (1 - b) * F.softplus(a))).mean()",
      {{{{{3, 5}}, {{3, 5}, 0, 1}, {{3, 1}, 0, 2}, {{5}, 0, 3}}}}, [](const auto& in) {
        return binary_cross_entropy_with_logits(in.a, in.b, {.weight = in.c, .pos_weight = in.d});
      });
  table.check();
}

TEST_CASE("Huber losses do not overflow on their straight parts") {
  const auto x = make({1e30, -inf, nan}).requires_grad_();
  const auto losses = huber_loss(x, zeros_like(x), {.reduction = Reduction::none, .delta = 2});
  sum(losses).backward();

  check_values(losses, {2e30, inf, nan});
  check_values(x.grad(), {2, -2, nan});
  check_values(smooth_l1_loss(make({1e25}), make({0}), {.beta = 1e30}), {5e19});
  check_values(smooth_l1_loss(make({0, 3}), make({0, 0}), {.beta = 1e-60}), {1.5});
}

TEST_CASE("kl_div leaves out a class whose probability is 0") {
  for (const bool log_target : {false, true}) {
    const auto input = make({-inf, -1}).requires_grad_();
    const auto target = (log_target ? make({-inf, 0}) : make({0, 1})).requires_grad_();
    const auto loss = kl_div(input, target, {Reduction::sum, log_target});
    loss.backward();

    check_values(loss, {1});
    check_values(input.grad(), {0, -1});
    check_values(target.grad(), {0, 2});
  }
}

TEST_CASE("binary_cross_entropy is finite for probabilities of 0 and 1") {
  const auto input = make({0, 0, 1, 1}).requires_grad_();
  const auto losses =
      binary_cross_entropy(input, make({0, 1, 0, 1}), {.reduction = Reduction::none});
  sum(losses).backward();

  check_values(losses, {0, 100, 100, 0});
  check_values(input.grad(), {0, -1e12, 1e12, 0});
}

TEST_CASE("binary_cross_entropy refuses what is not a probability") {
  for (const double bad : {-0.1, 1.1, nan}) {
    CHECK_ERROR(Error, "binary_cross_entropy: every input must be from 0 to 1",
                binary_cross_entropy(make({0.5, bad}), make({0, 1})).item());
  }
  CHECK_ERROR(Error, "binary_cross_entropy: every target must be from 0 to 1",
              binary_cross_entropy(make({0.5}), make({2})).item());
}

TEST_CASE("a weight of 0 masks an infinite logit or a missing target") {
  const auto logits = make({-inf, 1, inf, -1e4}).requires_grad_();
  const auto losses = binary_cross_entropy_with_logits(
      logits, make({1, nan, 1, 1}), {Reduction::none, make({0, 0, 1, 1}), make(3)});
  sum(losses).backward();

  check_values(losses, {0, 0, 0, 3e4});
  check_values(logits.grad(), {0, 0, 0, -3});
}

TEST_CASE("binary_cross_entropy_with_logits takes a LossOptions") {
  const LossOptions summed{.reduction = Reduction::sum};
  check_values(binary_cross_entropy_with_logits(make({0, 0}), make({0, 1}), summed),
               {std::log(4.0)});
}

TEST_CASE("bad options and shapes of element losses are named") {
  const auto x = zeros({3}, device());
  CHECK_ERROR(Error, "huber_loss: delta must be above 0, but it is 0",
              huber_loss(x, x, {.delta = 0}));
  CHECK_ERROR(Error, "smooth_l1_loss: beta must be at least 0, but it is -1",
              smooth_l1_loss(x, x, {.beta = -1}));
  CHECK_ERROR(Error, "l1_loss: the reduction must be none, mean or sum",
              l1_loss(x, x, {Reduction::batchmean}));
  CHECK_ERROR(ShapeError, "l1_loss: the target has shape [3, 1]", l1_loss(x, x.unsqueeze(1)));
  CHECK_ERROR(ShapeError, "kl_div: shapes [3] and [2] do not broadcast", kl_div(x, make({1, 0})));
  CHECK_ERROR(ShapeError, "pos_weight has shape [3, 1], which does not broadcast",
              binary_cross_entropy_with_logits(x, x, {.pos_weight = x.unsqueeze(1)}));
  CHECK_ERROR(Error, "binary_cross_entropy_with_logits: the weights must be float32",
              binary_cross_entropy_with_logits(x, x, {.weight = x, .pos_weight = x.to<double>()}));
}

}  // namespace devsel::test::element_loss_test
