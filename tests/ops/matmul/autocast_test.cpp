#include <thread>

#include "support/device.hpp"

namespace devsel::test::autocast_test {

using Floats = Tensor<float>;

/// bfloat16 rounds this to 1, and float16 holds it.
constexpr double nearly_one = 1 + 0x1p-10;

double squared_by_matmul() {
  const auto x = make({{nearly_one}});
  return matmul(x, x).item();
}

TEST_CASE("Autocast holds until its scope ends, for its own thread") {
  constexpr double exact = nearly_one * nearly_one;
  CHECK(!is_autocast_enabled());
  {
    const Autocast autocast;
    CHECK(is_autocast_enabled());
    CHECK(squared_by_matmul() == 1);
    for (const DType dtype : {DType::float16, DType::float32}) {
      const Autocast inner{dtype};
      CHECK(squared_by_matmul() == exact);
    }
    {
      const Autocast off{DType::bfloat16, false};
      CHECK(squared_by_matmul() == exact);
    }
    CHECK(squared_by_matmul() == 1);

    bool is_on_elsewhere = true;
    std::thread{[&] { is_on_elsewhere = is_autocast_enabled(); }}.join();
    CHECK(!is_on_elsewhere);
  }
  CHECK(squared_by_matmul() == exact);
  CHECK_ERROR(Error, "expected bfloat16, float16 or float32, not int32", Autocast{DType::int32});
}

// In double, from operands and an incoming gradient that were rounded by hand.
template <class Function>
void check_rounds_operands(const Shape& a_shape, const Shape& b_shape, Function product) {
  manual_seed(0);
  const auto a = randn(a_shape).to(device()).requires_grad_();
  const auto b = randn(b_shape).to(device()).requires_grad_();
  const auto rounded = [](const Floats& x) { return x.detach().cpu().to<BFloat16>().to<double>(); };
  const auto exact_a = rounded(a).requires_grad_();
  const auto exact_b = rounded(b).requires_grad_();

  Floats out;
  {
    const Autocast autocast;
    out = product(a, b);
  }
  const auto incoming = randn(out.shape()).to(device());
  out.backward(incoming);
  const auto exact = product(exact_a, exact_b);
  exact.backward(rounded(incoming));

  const Tolerance float_sums{1e-5, 1e-5};
  check_close(out, exact.template to<float>(), float_sums);
  check_close(a.grad(), exact_a.grad().template to<float>(), float_sums);
  check_close(b.grad(), exact_b.grad().template to<float>(), float_sums);
}

TEST_CASE("Autocast rounds the operands of products, and of their gradients after the scope") {
  const auto multiply = [](const auto& a, const auto& b) { return matmul(a, b); };
  check_rounds_operands({3, 5}, {5, 2}, multiply);
  check_rounds_operands({5}, {5}, multiply);
  check_rounds_operands({2, 17, 33}, {33, 18}, multiply);
  check_rounds_operands({17, 20}, {2, 20, 18}, multiply);
  check_rounds_operands({3, 40}, {7, 40},
                        [](const auto& a, const auto& b) { return linear(a, b); });
}

TEST_CASE("Autocast rounds the operands of convolutions") {
  check_rounds_operands({2, 3, 5, 4}, {4, 3, 3, 3},
                        [](const auto& x, const auto& weight) { return conv2d(x, weight); });
  check_rounds_operands({1, 2, 6}, {2, 1, 3}, [](const auto& x, const auto& weight) {
    return conv1d(x, weight, {}, {.groups = 2});
  });
  check_rounds_operands({1, 2, 3, 3}, {2, 3, 2, 2}, [](const auto& x, const auto& weight) {
    return conv_transpose2d(x, weight);
  });
}

TEST_CASE("Autocast rounds the operands of attention") {
  const auto x = full({1, 2, 1}, nearly_one, device());
  const Autocast autocast;
  check_close(scaled_dot_product_attention(x, x, x), ones({1, 2, 1}), {});
}

TEST_CASE("Autocast leaves a bias, other ops and doubles alone") {
  const auto x = make({{nearly_one}});
  const Autocast autocast;
  CHECK(linear(x, x, x[0]).item() == 1 + nearly_one);
  CHECK((x * 1).item() == nearly_one);
  CHECK(cdist(x, x * 2).item() == nearly_one);
  CHECK(matmul(x.to<double>(), make<double>({{1}})).item() == nearly_one);
}

TEST_CASE("a backward pass inside Autocast does not round a product from outside it") {
  const auto x = make({{1}}).requires_grad_();
  const auto y = matmul(x, make({{nearly_one}}));
  const Autocast autocast;
  y.backward();
  CHECK(x.grad().item() == nearly_one);
}

TEST_CASE("a checkpoint is recomputed under the Autocast that it ran in") {
  const auto x = make({{nearly_one}}).requires_grad_();
  Floats y;
  {
    const Autocast autocast;
    y = checkpoint([](const Floats& h) { return square(matmul(h, h)); }, x);
  }
  y.backward();
  CHECK(x.grad().item() == 4);
}

}  // namespace devsel::test::autocast_test
