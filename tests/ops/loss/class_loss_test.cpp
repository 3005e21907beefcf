#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "support/op_table.hpp"

namespace devsel::test::class_loss_test {

using Long = std::int64_t;

constexpr double inf = std::numeric_limits<double>::infinity();
constexpr double nan = std::numeric_limits<double>::quiet_NaN();

/// `b` has a weight for each class.
Case labelled(const Shape& input) {
  const int class_dim = input.dim() == 1 ? 0 : 1;
  const std::int64_t classes = input[class_dim];
  return {{{input}, {{classes}, 0.5, 2, false}},
          Values{input.without(class_dim), 0, static_cast<double>(classes)}};
}

/// `b` is the target, and `c` has a weight for each class.
Case with_probabilities(const Shape& input) {
  return {{{input}, {input, 0, 1}, {{input[input.dim() == 1 ? 0 : 1]}, 0.5, 2}}};
}

TEST_CASE("losses over classes agree with PyTorch", "[table]") {
  OpTable table{"ops/loss/class_reference.txt"};
  const std::vector<Case> batches{labelled({5}), labelled({0, 3}), labelled({7, 4}),
                                  labelled({3, 90}), labelled({2, 3, 4, 2})};
  table.add<Floats>("F.nll_loss(a, index)", batches,
                    [](const auto& in) { return nll_loss(in.a, in.index); });
  table.add<Floats>("F.nll_loss(a, index, b, ignore_index=2)", batches, [](const auto& in) {
    return nll_loss(in.a, in.index, {.weight = in.b, .ignore_index = 2});
  });
  table.add<Floats>("F.nll_loss(a, index, b, reduction='none')", batches, [](const auto& in) {
    return nll_loss(in.a, in.index, {.weight = in.b, .reduction = Reduction::none});
  });
  table.add<Floats>("F.cross_entropy(a, index, b, ignore_index=2)", batches, [](const auto& in) {
    return cross_entropy(in.a, in.index, {.ignore_index = 2, .weight = in.b});
  });
  table.add<Floats>("F.cross_entropy(a, index, label_smoothing=0.1)", batches, [](const auto& in) {
    return cross_entropy(in.a, in.index, {.label_smoothing = 0.1});
  });
  for (const Reduction reduction : {Reduction::none, Reduction::mean}) {
    const char* name = reduction == Reduction::none ? "none" : "mean";
    table.add<Floats>(
        fmt::format(
            "F.cross_entropy(a, index, b, ignore_index=2, reduction='{}', label_smoothing=0.3)",
            name),
        batches, [reduction](const auto& in) {
          return cross_entropy(in.a, in.index, {2, reduction, in.b, 0.3});
        });
    table.add<Floats>(
        fmt::format("F.cross_entropy(a, b, c, reduction='{}', label_smoothing=0.2)", name),
        {with_probabilities({5}), with_probabilities({2, 3, 4, 2})}, [reduction](const auto& in) {
          return cross_entropy(in.a, in.b,
                               {.reduction = reduction, .weight = in.c, .label_smoothing = 0.2});
        });
  }
  table.add<Floats>("F.cross_entropy(a, b)",
                    {with_probabilities({0, 3}), with_probabilities({7, 4})},
                    [](const auto& in) { return cross_entropy(in.a, in.b); });
  table.check();
}

TEST_CASE("a masked class whose target is 0 has no effect") {
  const auto logits = make({{0, 0, -inf}, {-inf, -inf, -inf}}).requires_grad_();
  const auto target = make({{0.75, 0.25, 0}, {0, 0, 0}}).requires_grad_();
  const auto loss = cross_entropy(logits, target, {.reduction = Reduction::sum});
  loss.backward();

  check_values(loss, {std::log(2.0)});
  check_values(logits.grad(), {-0.25, 0.25, 0, 0, 0, 0});
  check_values(target.grad(), {std::log(2.0), std::log(2.0), 0, 0, 0, 0});
}

TEST_CASE("label smoothing leaves out ignored rows, and classes whose weight is 0") {
  const auto logits = make({{1e7, 1e7, -inf}, {nan, inf, 0}}).requires_grad_();
  const auto loss = cross_entropy(logits, make<Long>({0, -100}),
                                  {.weight = make({1, 1, 0}), .label_smoothing = 0.3});
  loss.backward();

  check_values(loss, {0.9 * std::log(2.0)});
  check_values(logits.grad(), {-0.35, 0.35, 0, 0, 0, 0});
}

TEST_CASE("with weights and every label ignored, the loss is NaN and the gradient zero") {
  const auto x = make({{-inf, 2}}).requires_grad_();
  const auto labels = make<Long>({-100});
  for (const auto& loss : {nll_loss(x, labels), cross_entropy(x, labels, {.weight = make({1, 2})}),
                           cross_entropy(x, labels, {.label_smoothing = 0.5})}) {
    loss.backward();
    check_values(loss, {nan});
    check_values(x.grad(), {0, 0});
  }
  check_values(nll_loss(zeros({1, 0}, device()), labels, {.reduction = Reduction::none}), {0});
}

TEST_CASE("class weights may be an AnyTensor or undefined") {
  const auto logits = zeros({1, 2}, device());
  const auto labels = make<Long>({1});
  CrossEntropyOptions options{.reduction = Reduction::sum, .weight = AnyTensor{make({1, 3})}};
  check_values(cross_entropy(logits, labels, options), {3 * std::log(2.0)});

  options.weight = Tensor<double>{};
  options.label_smoothing = 0;
  check_values(cross_entropy(logits, labels, options), {std::log(2.0)});
}

TEST_CASE("bad weights, labels and probabilities are named") {
  const auto x = counting({2, 3});
  const auto labels = make<Long>({0, 1});
  CHECK_ERROR(ShapeError, "nll_loss: label 3 is out of range for 3 classes",
              nll_loss(x, make<Long>({0, 3})).item());
  CHECK_ERROR(ShapeError, "nll_loss: log_probs of shape [2, 3] need labels of shape [2], not [1]",
              nll_loss(x, make<Long>({0})));
  CHECK_ERROR(ShapeError, "cross_entropy: weight has shape [2], but there are 3 classes",
              cross_entropy(x, labels, {.weight = counting({2})}));
  CHECK_ERROR(Error, "cross_entropy: the weights must be float32",
              cross_entropy(x, labels, {.weight = counting<double>({3})}));
  CHECK_ERROR(Error, "nll_loss: the weights must be float32",
              nll_loss(x, labels, {.weight = counting<Long>({3})}));
  CHECK_ERROR(Error, "nll_loss: with labels, weight can have no gradient",
              nll_loss(x, labels, {.weight = make({1, 2, 3}).requires_grad_()}));
  CHECK_ERROR(Error, "cross_entropy: label_smoothing must be from 0 to 1, but is nan",
              cross_entropy(x, labels, {.label_smoothing = nan}));
  CHECK_ERROR(Error, "label_smoothing must be from 0 to 1, but is -1",
              cross_entropy(x, x, {.label_smoothing = -1}));
  CHECK_ERROR(ShapeError, "convert labels with .to<std::int64_t>()",
              cross_entropy(x, labels.to<float>()));
  CHECK_ERROR(Error, "ignore_index is 0, but the target holds probabilities",
              cross_entropy(x, x, {.ignore_index = 0}));
  CHECK_ERROR(Error, "cross_entropy: the reduction must be none, mean or sum",
              cross_entropy(x, labels, {.reduction = Reduction::batchmean}));
}

}  // namespace devsel::test::class_loss_test
