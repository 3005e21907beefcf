#include <cstdint>
#include <future>
#include <memory>
#include <utility>

#include "support/device.hpp"

namespace devsel::test::autograd_test {

Tensor<float> leaf() { return make({1, 2}).requires_grad_(); }

TEST_CASE("gradients accumulate over uses and over passes") {
  const auto x = leaf();
  sum((x * x) + x).backward();
  check_values(x.grad(), {3, 5});
  sum(x * 10).backward();
  check_values(x.grad(), {13, 15});
}

TEST_CASE("two leaves never share one gradient's memory") {
  const auto a = leaf();
  const auto b = leaf();
  const auto incoming = make({1, 1});
  (a + b).backward(incoming);
  (a * 2).backward(incoming);
  check_values(a.grad(), {3, 3});
  check_values(b.grad(), {1, 1});
  check_values(incoming, {1, 1});
}

TEST_CASE("a gradient returns through a move and a cast") {
  const auto x = tensor<double>({1, 2}, "cpu").requires_grad_();
  sum(square(x.to(device()).to<float>())).cpu().backward();
  CHECK(x.grad().device() == "cpu");
  check_values(x.grad(), {2, 4});
}

TEST_CASE("NoGrad holds for one thread and keeps no graph") {
  const auto x = leaf();
  const NoGrad no_grad;
  CHECK_FALSE((x * 2).requires_grad());
  CHECK_FALSE(x[0].requires_grad());
  CHECK(std::async(std::launch::async, [&] { return (x * 2).requires_grad(); }).get());
  x -= 1;
  check_values(x, {0, 1});
}

TEST_CASE("detach shares values and stops gradients") {
  const auto x = leaf();
  sum(x * x.detach()).backward();
  check_values(x.grad(), {1, 2});
  CHECK(x.detach().data_ptr() == x.data_ptr());
}

TEST_CASE("a view can be made a leaf") {
  const auto x = counting({4}).reshape({2, 2}).t().requires_grad_();
  sum(x[0] * 3).backward();
  CHECK(x.is_leaf());
  check_values(x.grad(), {3, 3, 0, 0});
}

TEST_CASE("a user's own gradient replaces the one that the ops would give") {
  const auto x = make({0.4, 1.6}).requires_grad_();
  const auto twice_x = [x = Saved{x}](const Tensor<float>& grad) { return grad * *x * 2; };
  const auto y = with_gradient("rounded", round(x), wrt(x, twice_x));
  sum(y).backward();
  check_values(y, {0, 2});
  check_values(x.grad(), {0.8, 3.2});

  const auto misshapen = wrt(x, [](const Tensor<float>& grad) { return sum(grad); });
  CHECK_ERROR(ShapeError, "backward of mine: the gradient has shape []",
              sum(with_gradient("mine", x, misshapen)).backward());
}

TEST_CASE("changing a saved tensor is an error that changes no gradient") {
  const auto x = leaf();
  const auto y = exp(x);
  const auto loss = sum(y) + sum(x);
  y.detach()[0].fill_(0);
  CHECK_ERROR(Error, "backward of exp: a saved tensor of shape [2] has been changed",
              loss.backward());
  CHECK_FALSE(x.grad().defined());
}

TEST_CASE("a leaf that requires grad cannot be changed in place") {
  CHECK_ERROR(Error, "add_: a leaf that requires grad", leaf() += 1);
  CHECK_ERROR(Error, "fill_: a leaf that requires grad", leaf()[0].fill_(1));
}

TEST_CASE("a second backward is an error if tensors were saved and freed") {
  const auto x = leaf();
  const auto loss = sum(x * x);
  loss.backward({}, true);
  loss.backward();
  check_values(x.grad(), {4, 8});
  CHECK_ERROR(Error, "the tensors that mul saved were freed", loss.backward());

  const auto saves_nothing = sum(x + 1);
  saves_nothing.backward();
  saves_nothing.backward();
  check_values(x.grad(), {6, 10});
}

TEST_CASE("backward frees what was saved") {
  const auto x = leaf();
  auto y = exp(x);
  const std::weak_ptr<detail::Storage> saved = handle_of(y)->storage;
  const auto loss = sum(std::exchange(y, {}));
  CHECK_FALSE(saved.expired());
  loss.backward();
  CHECK(saved.expired());
}

TEST_CASE("backward says what it lacks") {
  CHECK_ERROR(Error, "does not require grad", sum(make({1})).backward());
  CHECK_ERROR(ShapeError, "needs a gradient argument", (leaf() * 2).backward());
  CHECK_ERROR(ShapeError, "the gradient is float32 [1]", (leaf() * 2).backward(make({1})));
  CHECK_ERROR(Error, "only floating-point", make<std::int64_t>({1}).requires_grad_());
  CHECK_ERROR(Error, "only a leaf", (leaf() * 2).requires_grad_(false));
}

TEST_CASE("a graph 100000 deep neither overflows in backward nor when destroyed") {
  const auto x = tensor<double>(1, "cpu").requires_grad_();
  for (const bool differentiate : {true, false}) {
    auto y = x;
    for (int i = 0; i < 100000; ++i) y = y + x;
    if (differentiate) y.backward();
  }
  CHECK(x.grad().item() == 100001);
}

}  // namespace devsel::test::autograd_test
