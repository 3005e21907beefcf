#include <vector>

#include "support/device.hpp"

namespace devsel::test::request_test {

TEST_CASE("retain_grad keeps the gradient of a result, also after it is changed in place") {
  const auto x = make({1, 2}).requires_grad_();
  const auto y = x * 2;
  y.retain_grad();
  y.retain_grad();
  y *= 3;
  sum(y * y).backward();
  check_values(y.grad(), {12, 24});
  check_values(x.grad(), {72, 144});
}

TEST_CASE("a view's gradient counts its own uses and those of its views, and not its base's") {
  const auto x = counting({2, 2}).requires_grad_();
  const auto base = GENERATE(false, true) ? x : x * 1;
  const auto column = base.t()[1];
  column.retain_grad();

  const auto loss = sum(column * 2) + (column[0] * 10) + sum(base * 100) + sum(base.t()[1] * 1000);
  check_values(autograd::grad(loss, column, {.retain_graph = true})[0], {12, 2});
  CHECK_FALSE(column.grad().defined());

  loss.backward();
  check_values(column.grad(), {12, 2});
  check_values(x.grad(), {100, 1112, 100, 1102});
}

TEST_CASE("autograd::grad returns gradients, and runs only what they need") {
  const auto x = make({1, 2}).requires_grad_();
  const auto hidden = x * x;
  const auto y = hidden * 3;

  const auto grads = autograd::grad({y, sum(hidden)}, {hidden, hidden},
                                    {.grad_outputs = {make({1, 10}), AnyTensor{}}});
  check_values(grads[0], {4, 31});
  check_values(grads[1], {4, 31});
  CHECK_FALSE(x.grad().defined());

  sum(hidden).backward();  // What `x * x` saved has not been freed.
  check_values(x.grad(), {2, 4});
}

TEST_CASE("an input that has no gradient is explained") {
  const auto x = make({1}).requires_grad_();
  const auto unused = make({1}).requires_grad_();
  CHECK_ERROR(Error, "do not depend on input 1", autograd::grad(-x, {x, unused}));
  CHECK_FALSE(autograd::grad(-x, {x, unused}, {.allow_unused = true})[1].defined());
  CHECK_ERROR(Error, "grad: the tensor does not require grad", autograd::grad(-x, make({1})));
  CHECK_ERROR(Error, "retain_grad: the elements of this view overlap", x.expand({2}).retain_grad());
}

TEST_CASE("a custom gradient may have several results and inputs") {
  const auto a = make({1, 2}).requires_grad_();
  const auto b = make({3, 4}).requires_grad_();
  int calls = 0;
  const auto results = with_gradient(
      "butterfly", {a + b, a - b, a}, {a, b, a}, [&](const std::vector<Tensor<float>>& grads) {
        ++calls;
        return std::vector<Tensor<float>>{grads[0] + grads[1] + grads[2], grads[0] - grads[1], {}};
      });

  sum((results[0] * 5) + (results[1] * 2)).backward();
  check_values(results[1], {-2, -2});
  check_values(a.grad(), {7, 7});
  check_values(b.grad(), {3, 3});
  CHECK(calls == 1);

  const auto short_rule = [](const auto& grads) { return grads; };
  CHECK_ERROR(Error, "gave 1 gradients for 2 inputs",
              sum(with_gradient("f", {a}, {a, b}, short_rule)[0]).backward());
}

TEST_CASE("a long chain of views is freed without recursion") {
  Tensor<float> view = tensor({1}, "cpu").requires_grad_();
  for (int i = 0; i < 200'000; ++i) view = view.view({1});
  CHECK(view.requires_grad());
}

TEST_CASE("EnableGrad undoes NoGrad") {
  const NoGrad outer;
  {
    const EnableGrad inner;
    CHECK(is_grad_enabled());
  }
  CHECK_FALSE(is_grad_enabled());
}

}  // namespace devsel::test::request_test
