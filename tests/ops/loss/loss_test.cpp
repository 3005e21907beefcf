#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "support/op_table.hpp"

namespace devsel::test::loss_test {

using Long = std::int64_t;

constexpr double inf = std::numeric_limits<double>::infinity();
constexpr double nan = std::numeric_limits<double>::quiet_NaN();

Case labelled(const Shape& logits) {
  const int class_dim = logits.dim() == 1 ? 0 : 1;
  const auto classes = static_cast<double>(logits[class_dim]);
  return {{{logits}}, Values{logits.without(class_dim), 0, classes}};
}

Case with_probabilities(const Shape& shape) { return {{{shape, -30, 30}, {shape, 0, 1}}}; }

TEST_CASE("losses agree with PyTorch", "[table]") {
  OpTable table{"ops/loss/reference.txt"};
  const std::vector<Case> batches{labelled({5}),       labelled({0, 3}),      labelled({3, 1}),
                                  labelled({7, 4}),    labelled({70, 10}),    labelled({2, 1100}),
                                  labelled({2, 3, 5}), labelled({2, 3, 4, 2})};
  table.add<Floats>("F.cross_entropy(a, index)", batches,
                    [](const auto& in) { return cross_entropy(in.a, in.index); });
  table.add<Floats>(
      "F.cross_entropy(a, index, ignore_index=2)", {labelled({9, 4}), labelled({2, 3, 5})},
      [](const auto& in) { return cross_entropy(in.a, in.index, {.ignore_index = 2}); });
  table.add<Floats>(
      "F.cross_entropy(a, index, ignore_index=1, reduction='none')", batches,
      [](const auto& in) { return cross_entropy(in.a, in.index, {1, Reduction::none}); });
  table.add<Floats>(
      "F.cross_entropy(a, index, reduction='sum')", {labelled({0, 3}), labelled({7, 4})},
      [](const auto& in) { return cross_entropy(in.a, in.index, {.reduction = Reduction::sum}); });

  table.add<Floats>("F.mse_loss(a, b)", edge_cases(2),
                    [](const auto& in) { return mse_loss(in.a, in.b); });
  table.add<Floats>("F.mse_loss(a, b, reduction='sum')", {with_probabilities({3, 5})},
                    [](const auto& in) { return mse_loss(in.a, in.b, {Reduction::sum}); });

  const std::vector<Case> pairs{with_probabilities({}), with_probabilities({0, 3}),
                                with_probabilities({3, 5}), with_probabilities({3, 401})};
  table.add<Floats>("F.binary_cross_entropy_with_logits(a, b)", pairs,
                    [](const auto& in) { return binary_cross_entropy_with_logits(in.a, in.b); });
  table.add<Floats>("F.binary_cross_entropy_with_logits(a, b, reduction='none')", pairs,
                    [](const auto& in) {
                      return binary_cross_entropy_with_logits(in.a, in.b, {Reduction::none});
                    });
  table.check();
}

TEST_CASE("label -100 has no gradient, and is left out of the mean") {
  const auto logits = make({{0, 0}, {nan, 7}}).requires_grad_();
  const auto loss = cross_entropy(logits, make<Long>({1, -100}));
  loss.backward();

  check_values(loss, {std::log(2.0)});
  check_values(logits.grad(), {0.5, -0.5, 0, 0});
}

TEST_CASE("with every label ignored, the loss is NaN and the gradient zero") {
  const auto logits = make({{1, 2}, {3, 4}}).requires_grad_();
  const auto loss = cross_entropy(logits, make<Long>({-100, -100}));
  loss.backward();

  check_values(loss, {nan});
  check_values(logits.grad(), {0, 0, 0, 0});
}

TEST_CASE("cross_entropy is accurate for extreme logits") {
  const auto logits = make({{1e4, 0}, {1e4, 0}, {1e7, 1e7}, {0, -inf}}).requires_grad_();
  const auto losses =
      cross_entropy(logits, make<Long>({0, 1, 0, 0}), {.reduction = Reduction::none});
  sum(losses).backward();

  check_values(losses, {0, 1e4, std::log(2.0), 0});
  check_values(logits.grad(), {0, 0, 1, -1, -0.5, 0.5, 0, 0});
}

TEST_CASE("logits with no softmax give a loss of NaN") {
  const auto logits = make({{-inf, -inf}, {inf, 0}, {0, nan}});
  check_values(cross_entropy(logits, make<Long>({0, 0, 0}), {.reduction = Reduction::none}),
               {nan, nan, nan});
}

TEST_CASE("a bad label is an error that leaves the device usable") {
  const auto logits = zeros({2, 3}, device()).requires_grad_();
  const auto step = [&](Long label) {
    cross_entropy(logits, make<Long>({Long{0}, label})).backward();
    return logits.grad().to_vector();
  };
  CHECK_ERROR(ShapeError, "cross_entropy: label 3 is out of range for 3 classes", step(3));
  CHECK_ERROR(ShapeError, "cross_entropy: label -1 is out of range", step(-1));

  check_values(cross_entropy(logits, make<Long>({0, 2})), {std::log(3.0)});
}

TEST_CASE("binary cross-entropy is finite for large logits, and smooth at zero") {
  const auto logits = make({1e4, -1e4, 1e4, 0}).requires_grad_();
  const auto losses =
      binary_cross_entropy_with_logits(logits, make({1, 1, 0, 1}), {.reduction = Reduction::none});
  sum(losses).backward();

  check_values(losses, {0, 1e4, 1e4, std::log(2.0)});
  check_values(logits.grad(), {0, -1, 1, -0.5});
}

TEST_CASE("a target of the wrong shape is named") {
  CHECK_ERROR(ShapeError, "cross_entropy: logits of shape [2, 3] need labels of shape [2], not [3]",
              cross_entropy(counting({2, 3}), counting<Long>({3})));
  CHECK_ERROR(ShapeError, "no dimension of classes", cross_entropy(make(1), make<Long>(0)));
  CHECK_ERROR(ShapeError, "mse_loss: the target has shape [3], but the input has shape [3, 1]",
              mse_loss(counting({3, 1}), counting({3})));
  CHECK_ERROR(ShapeError, "binary_cross_entropy_with_logits: the target has shape [1]",
              binary_cross_entropy_with_logits(counting({3}), counting({1})));
}

TEST_CASE("labels must be on the logits' device", "[cuda]") {
  CHECK_ERROR(DeviceError, "cross_entropy: operands are on different devices",
              cross_entropy(counting({1, 3}), make<Long>({0}).cpu()));
}

}  // namespace devsel::test::loss_test
