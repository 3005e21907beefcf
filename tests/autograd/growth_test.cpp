// The work of a backward pass, counted as the bytes that its kernels write.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "support/device.hpp"

namespace devsel::test::growth_test {

struct Written {
  std::size_t total = 0;
  std::size_t largest = 0;
};

template <class Work>
Written written_by(Work work) {
  Written written;
  set_placement_callback([&](const Placement& placement) {
    written.total += placement.bytes;
    written.largest = std::max(written.largest, placement.bytes);
  });
  work();
  set_placement_callback(nullptr);
  return written;
}

template <class Work>
void check_linear(Work work) {
  const Written few = written_by([&] { work(8); });
  const Written many = written_by([&] { work(80); });
  CHECK(many.total <= 11 * few.total);
}

TEST_CASE("the gradients of n views take work in proportion to n") {
  const bool is_transposed = GENERATE(false, true);
  check_linear([&](std::int64_t n) {
    const auto x = (is_transposed ? ones({4, n}, device()).t() : ones({n, 4}, device()))
                       .detach()
                       .requires_grad_();
    stack(split(x, 1)).backward(counting({n, 1, 4}));
    CHECK(equal(x.grad(), counting({n, 4})));
  });
}

TEST_CASE("so do those of n writes into views") {
  check_linear([](std::int64_t n) {
    const auto x = ones({4}, device()).requires_grad_();
    const auto rows = zeros({n, 4}, device());
    rows[0].copy_(x);
    Tensor<float> loss = sum(x);
    for (std::int64_t i = 1; i < n; ++i) {
      rows[i] += rows[i - 1] + x;
      loss = loss + sum(rows[i]);
    }
    loss.backward();

    const double expected = static_cast<double>(n * (n + 1)) / 2;
    check_values(x.grad(), {expected, expected, expected, expected});
  });
}

TEST_CASE("a broadcast product copies neither an operand nor its gradient for each matrix") {
  const auto [left, right] = GENERATE(std::pair{Shape{20, 1, 16}, Shape{1, 16, 16}},
                                      std::pair{Shape{16, 16}, Shape{20, 16, 1}},
                                      std::pair{Shape{10, 2, 1, 16}, Shape{1, 2, 16, 16}});
  const auto a = ones(left, device()).requires_grad_();
  const auto b = ones(right, device()).requires_grad_();
  const std::size_t largest = std::max(a.nbytes(), b.nbytes());
  CHECK(written_by([&] { sum(matmul(a, b)).backward(); }).largest <= largest);
  CHECK(sum(a.grad()).item() == 20 * 16 * 16);
  CHECK(sum(b.grad()).item() == 20 * 16 * 16);
}

TEST_CASE("an operand that was expanded by hand is not copied either") {
  const auto weight = ones({16, 16}, device()).requires_grad_();
  const auto x = ones({20, 1, 16}, device());
  CHECK(written_by([&] { sum(matmul(x, weight.expand({20, 16, 16}))).backward(); }).largest <=
        x.nbytes());
  CHECK(equal(weight.grad(), full_like(weight, 20)));
}

}  // namespace devsel::test::growth_test
