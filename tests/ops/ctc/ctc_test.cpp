#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "support/op_table.hpp"

namespace devsel::test::ctc_test {

using Long = std::int64_t;

constexpr double inf = std::numeric_limits<double>::infinity();
constexpr double nan = std::numeric_limits<double>::quiet_NaN();

/// The labels are from 1 to 2, so that many are repeated.
Case with_targets(const Shape& scores, const Shape& targets) {
  return {{{scores}}, Values{targets, 1, 3}};
}

TEST_CASE("ctc_loss agrees with PyTorch", "[table]") {
  OpTable table{"ops/ctc/reference.txt"};
  table.add<Floats>("F.ctc_loss(a.log_softmax(2), index, [8, 5, 0, 7], [4, 2, 0, 0])",
                    {with_targets({8, 4, 4}, {4, 5}), with_targets({8, 4, 4}, {6})},
                    [](const auto& in) {
                      return ctc_loss(log_softmax(in.a, 2), in.index, {8, 5, 0, 7}, {4, 2, 0, 0});
                    });
  table.add<Floats>("F.ctc_loss(a.log_softmax(2), index, [6, 2, 0], [3, 3, 1], 3, 'none', True)",
                    {with_targets({6, 3, 4}, {3, 3})}, [](const auto& in) {
                      const auto frames = tensor<Long>({6, 2, 0}, in.a.device());
                      const std::vector<int> lengths{3, 3, 1};
                      return ctc_loss(log_softmax(in.a, 2), in.index, frames, lengths,
                                      {3, Reduction::none, true});
                    });
  table.add<Floats>("F.ctc_loss(a.log_softmax(1), index, [24], [10], reduction='none')",
                    {with_targets({25, 3}, {10})}, [](const auto& in) {
                      return ctc_loss(log_softmax(in.a, 1), in.index, {24},
                                      tensor<int>(10, in.a.device()),
                                      {.reduction = Reduction::none});
                    });

  // The scores are not normalised here. Written this way, PyTorch too gives the true gradient.
  table.add<Floats>(
      "F.ctc_loss(a.log_softmax(2), index, [5, 5], [2, 1], reduction='sum') - a.logsumexp(2).sum()",
      {with_targets({5, 2, 3}, {2, 2})}, [](const auto& in) {
        return ctc_loss(in.a, in.index, {5, 5}, {2, 1}, {.reduction = Reduction::sum});
      });
  table.check();
}

// With no repeated labels, L labels have choose(T + L, 2L) alignments with T frames.

TEST_CASE("ctc_loss takes more states than a block has threads") {
  const auto labels = arange<Long>(1, 131, device());
  check_values(ctc_loss(zeros({131, 131}, device()), labels, {131}, {130}),
               {-std::log(261.0) / 130});
}

TEST_CASE("ctc_loss keeps its precision over many frames") {
  const auto scores = full({300, 2}, -1000, device()).requires_grad_();
  const auto loss = ctc_loss(scores, make<Long>({1}), {300}, {1});
  loss.backward();

  // The label is at frame 0 in 300 of the alignments.
  check_values(loss, {300000 - std::log(301.0 * 150)});
  check_values(scores.grad()[0], {-299.0 / 301, -2.0 / 301});
}

TEST_CASE("masked classes, padded frames and padded labels do not affect ctc_loss") {
  const auto log_probs =
      make({{-inf, 0, -inf}, {-1, -inf, -inf}, {nan, nan, inf}}).requires_grad_();
  const auto loss = ctc_loss(log_probs, make<Long>({{1, -7}}), {2}, {1});
  loss.backward();

  check_values(loss, {1});
  check_values(log_probs.grad(), {0, -1, 0, -1, 0, 0, 0, 0, 0});
}

TEST_CASE(
    "a target that is too long has an infinite loss, and a NaN gradient unless it is masked") {
  const auto log_probs = zeros({1, 2, 2}, device()).requires_grad_();
  const auto losses = ctc_loss(log_probs, make<Long>({{1, 1}, {1, 1}}), {1, 1}, {2, 2},
                               {.reduction = Reduction::none});
  losses.backward(make({1, 0}));

  check_values(losses, {inf, inf});
  check_values(log_probs.grad(), {nan, nan, 0, 0});
}

TEST_CASE("zero_infinity does not hide a NaN") {
  check_values(
      ctc_loss(make({{nan, nan}, {0, 0}}), make<Long>({1}), {2}, {1}, {.zero_infinity = true}),
      {nan});
}

TEST_CASE("ctc_loss takes no frames, no sequences, and tensors on meta") {
  const auto no_labels = zeros<Long>({0}, device());
  for (const Shape& shape : {Shape{0, 2, 3}, Shape{4, 0, 3}}) {
    const auto log_probs = zeros(shape, device()).requires_grad_();
    const auto lengths = zeros<Long>({shape[1]}, device());
    const auto loss =
        ctc_loss(log_probs, no_labels, lengths, lengths, {.reduction = Reduction::sum});
    loss.backward();
    check_values(loss, {0});
    CHECK(log_probs.grad().shape() == shape);
  }

  const auto lengths = empty<Long>({2}, "meta");
  CHECK(ctc_loss(empty({4, 2, 3}, "meta"), empty<Long>({5}, "meta"), lengths, lengths).dim() == 0);
}

TEST_CASE("bad arguments of ctc_loss are named") {
  const auto x = zeros({4, 2, 3}, device());
  const auto padded = make<Long>({{1, 2}, {1, 3}});
  CHECK_ERROR(ShapeError, "ctc_loss: log_probs must have shape [T, N, C] or [T, C], not [3]",
              ctc_loss(x[0][0], padded, {4}, {1}));
  CHECK_ERROR(ShapeError, "the targets must have shape [2, S] or one dimension, not [1, 2]",
              ctc_loss(x, padded.slice(0, 1), {4, 4}, {1, 1}));
  CHECK_ERROR(Error, "blank is 3, but there are 3 classes",
              ctc_loss(x, padded, {4, 4}, {1, 1}, {.blank = 3}));
  CHECK_ERROR(ShapeError, "input_lengths has 1 entries, but there are 2",
              ctc_loss(x, padded, {4}, {1, 1}));
  CHECK_ERROR(ShapeError, "input_lengths must be from 0 to 4, but one is 5",
              ctc_loss(x, padded, {4, 5}, {1, 1}));
  CHECK_ERROR(ShapeError, "target_lengths must be from 0 to 2, but one is -1",
              ctc_loss(x, padded, {4, 4}, {1, -1}));
  CHECK_ERROR(ShapeError, "target_lengths add up to 2, but the targets have 4 labels",
              ctc_loss(x, padded.flatten(), {4, 4}, {1, 1}));
  CHECK_ERROR(ShapeError, "ctc_loss: label 3 is out of range for 3 classes",
              ctc_loss(x, padded, {4, 4}, {2, 2}).item());
  CHECK_ERROR(Error, "ctc_loss: the reduction must be none, mean or sum",
              ctc_loss(x, padded, {4, 4}, {1, 1}, {.reduction = Reduction::batchmean}));
}

TEST_CASE("ctc_loss checks lengths that are on a GPU", "[cuda]") {
  const auto x = zeros({4, 2, 3}, device());
  const auto padded = ones<Long>({2, 2}, device());
  const char* message = "ctc_loss: the lengths do not fit";
  CHECK_ERROR(Error, message, ctc_loss(x, padded, make<Long>({4, 5}), {1, 1}).item());
  CHECK_ERROR(Error, message, ctc_loss(x, padded, {4, 4}, make<Long>({3, 1})).item());
  CHECK_ERROR(Error, message, ctc_loss(x, padded.flatten(), {4, 4}, make<Long>({9, -5})).item());
  CHECK_ERROR(Error, message, ctc_loss(x, padded.flatten(), {4, 4}, make<Long>({1, 1})).item());
}

}  // namespace devsel::test::ctc_test
