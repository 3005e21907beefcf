// Group, instance and RMS normalisation, which never mix the samples of a batch.

#include <limits>
#include <numbers>
#include <vector>

#include "support/op_table.hpp"

namespace devsel::test::sample_norm_test {

/// An input, then a weight, a bias, a running mean and a running variance.
Case channels(const Shape& x, double low = -3) {
  const Shape each{x[1]};
  return {{{x, low, low + 8}, {each}, {each}, {each, -1, 2, false}, {each, 2, 6, false}}};
}

Case rows(const Shape& x, const Shape& last) { return {{{x, -3, 5}, {last}}}; }

TEST_CASE("group, instance and RMS normalisation agree with PyTorch", "[table]") {
  OpTable table{"ops/normalization/sample_norm_reference.txt"};

  // The one with a large mean is summed in double, and a GPU cuts the last one's groups into parts.
  const std::vector<Case> grouped{channels({3, 8}),         channels({3, 2}),
                                  channels({5, 6, 3}),      channels({2, 4, 5, 7}),
                                  channels({2, 4, 19}, 20), channels({1, 4, 4101})};
  table.add<Floats>("F.group_norm(a, 2, b, c, 1e-3)", grouped,
                    [](const auto& in) { return group_norm(in.a, 2, in.b, in.c, 1e-3); });
  table.add<Floats>("F.group_norm(a, 1)", {channels({2, 3, 4}), channels({0, 2, 3})},
                    [](const auto& in) { return group_norm(in.a, 1); });
  table.add<Floats>("F.group_norm(a.detach(), 2, b, c)", {channels({2, 4, 3})},
                    [](const auto& in) { return group_norm(in.a.detach(), 2, in.b, in.c); });

  const std::vector<Case> instances{channels({3, 2, 4}), channels({1, 3, 5, 7}),
                                    channels({2, 2, 2, 3, 2})};
  const auto train = [](const auto& in) {
    return instance_norm(in.a, in.d, in.e, in.b, in.c, true, 0.3, 1e-3);
  };
  table.add<Floats>("F.instance_norm(a, d, e, b, c, True, 0.3, 1e-3)", instances, train);
  table.add<Floats>("(F.instance_norm(a, d, e, b, c, True, 0.3, 1e-3), d + 2 * e)[1]", instances,
                    [train](const auto& in) {
                      train(in);
                      return in.d + (2 * in.e);
                    });
  table.add<Floats>("F.instance_norm(a, d, e, b, c, False)", instances, [](const auto& in) {
    return instance_norm(in.a, in.d, in.e, in.b, in.c, false);
  });
  table.add<Floats>("F.instance_norm(a)", {channels({3, 2, 4})},
                    [](const auto& in) { return instance_norm(in.a); });

  const std::vector<Case> layers{rows({6}, {6}), rows({3, 1}, {1}), rows({0, 4}, {4}),
                                 rows({2, 3, 5}, {3, 5}), rows({9, 67}, {67})};
  table.add<Floats>("F.rms_norm(a, b.shape, b, 1e-3)", layers,
                    [](const auto& in) { return rms_norm(in.a, in.b.shape(), in.b, 1e-3); });
  table.add<Floats>("F.rms_norm(a, [5])", {rows({3, 5}, {5})},
                    [](const auto& in) { return rms_norm(in.a, {5}); });
  table.add<Floats>("F.rms_norm(a.detach(), [5], b)", {rows({3, 5}, {5})},
                    [](const auto& in) { return rms_norm(in.a.detach(), {5}, in.b); });
  table.check();
}

TEMPLATE_TEST_CASE("groups whose squares overflow or underflow are normalised", "", float, double) {
  using T = TestType;
  const double size = sizeof(T) == 4 ? GENERATE(1e20, 1e-25) : GENERATE(1e200, 1e-200);
  const auto signs = make<T>({1, -1}).repeat(20).view({1, 2, 20});
  const auto x = signs * size;

  check_close(group_norm(x, 1, {}, {}, 0), signs);
  check_close(instance_norm(x, {}, {}, {}, {}, true, 0.1, 0), signs);
  check_close(rms_norm(x, {20}, {}, 0), signs);
  check_close(rms_norm(abs(x), {20}, {}, 0), abs(signs));
}

TEST_CASE("the default eps of rms_norm is the machine epsilon of the type") {
  // Each mean square equals that epsilon.
  check_values(rms_norm(make<float>({0x1p-11, 0}), {2}), {1, 0});
  check_values(rms_norm(make<double>({0x1p-25, 0, 0, 0}), {4}), {std::numbers::sqrt2, 0, 0, 0});
}

TEST_CASE("an infinite input has a finite gradient if the statistics are given") {
  const auto x = make({std::numeric_limits<float>::infinity(), 1}).view({1, 1, 2}).requires_grad_();
  sum(instance_norm(x, make({0}), make({4}), {}, {}, false, 0.1, 0)).backward();
  check_values(x.grad(), {0.5, 0.5});
}

TEST_CASE("an empty batch gives no gradient and leaves the statistics of instance_norm alone") {
  const auto mean = make({1, 2});
  const auto variance = make({3, 4});
  const auto bias = make({1, 1}).requires_grad_();
  sum(instance_norm(counting({0, 2, 3}), mean, variance, {}, bias)).backward();

  check_values(mean, {1, 2});
  check_values(variance, {3, 4});
  check_values(bias.grad(), {0, 0});
}

TEST_CASE("the number of threads does not change a normalisation's gradients") {
  const auto gradients = [](int threads) {
    const int before = get_num_threads();
    set_num_threads(threads);
    const auto x = sin(arange<float>(700 * 200, "cpu")).view({700, 4, 50}).requires_grad_();
    const auto per_column = ones({50}, "cpu").requires_grad_();
    const auto per_channel = ones({4}, "cpu").requires_grad_();
    group_norm(layer_norm(x, {50}, per_column), 2, per_channel).backward(cos(x.detach()));
    set_num_threads(before);
    return cat({x.grad().flatten(), per_column.grad(), per_channel.grad()});
  };
  CHECK(equal(gradients(1), gradients(3)));
}

TEST_CASE("group, instance and RMS normalisation explain what does not fit") {
  const auto x = counting({2, 3, 4});
  const auto two = counting({2});
  const auto three = counting({3});

  CHECK_ERROR(
      ShapeError,
      "group_norm: the 3 channels of an input of shape [2, 3, 4] cannot be divided into 2 groups",
      group_norm(x, 2));
  CHECK_ERROR(Error, "group_norm: num_groups must be at least 1, but it is 0", group_norm(x, 0));
  CHECK_ERROR(ShapeError, "group_norm: expected an input of shape [N, C, ...]", group_norm(two, 1));
  CHECK_ERROR(ShapeError, "group_norm: weight has shape [2]", group_norm(x, 3, two));
  CHECK_ERROR(Error, "group_norm: eps must be", group_norm(x, 3, {}, {}, -1));
  CHECK_ERROR(ShapeError, "more than one value, but the input has shape [2, 3, 1]",
              instance_norm(counting({2, 3, 1})));
  CHECK_ERROR(Error, "needed unless use_input_stats is true",
              instance_norm(x, {}, {}, {}, {}, false));
  CHECK_ERROR(ShapeError, "instance_norm: running_var has shape [2]", instance_norm(x, three, two));
  CHECK_ERROR(Error, "instance_norm: momentum must be", instance_norm(x, {}, {}, {}, {}, true, 2));
  CHECK_ERROR(ShapeError, "rms_norm: an input of shape [2, 3, 4] does not end in",
              rms_norm(x, {3}));
  CHECK_ERROR(Error, "rms_norm: eps must be", rms_norm(x, {4}, {}, -1));
}

}  // namespace devsel::test::sample_norm_test
