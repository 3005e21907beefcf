// A launch or two of each kernel that uses shared memory, since racecheck is too slow for the op
// tables. Every row is long enough for several warps to share it. Run it with cuBLAS hidden.

#include <concepts>
#include <cstdint>

#include "support/op_table.hpp"

namespace devsel::test::shared_memory_test {

/// Small whole numbers in no order, the same on each device.
template <class T>
Tensor<T> digits(const Shape& shape, Device where) {
  manual_seed(static_cast<std::uint64_t>(shape.numel()));
  return randint(std::same_as<T, bool> ? 2 : 10, shape, "cpu").template to<T>().to(where);
}

template <class Function>
void check_against_cpu(const char* op, Function function) {
  INFO(op);
  const auto actual = function(device());
  CHECK(actual.device() == device());
  check_close(actual, function(Device{}));
}

TEST_CASE("reductions combine their teams' results") {
  AllTypes::for_each([]<class T>() {
    const auto rows = [](Device where) { return digits<T>({3, 700}, where); };
    check_against_cpu("sum", [&](Device where) { return sum(rows(where), 1); });
    check_against_cpu("amax", [&](Device where) { return amax(rows(where), 1); });
    check_against_cpu("amin", [&](Device where) { return amin(rows(where), 1); });
    check_against_cpu("argmax", [&](Device where) { return argmax(rows(where), 1); });
    check_against_cpu("argmin", [&](Device where) { return argmin(rows(where), 1); });
    check_values(prod(ones<T>({3, 700}, device()), 1), {1, 1, 1});
  });
  Floats::for_each([]<class T>() {
    check_against_cpu("mean", [](Device where) { return mean(digits<T>({3, 700}, where), 1); });
    check_against_cpu("columns", [](Device where) { return sum(digits<T>({90, 40}, where), 0); });
  });
}

TEST_CASE("softmax and cross_entropy combine a peak and then a total") {
  Floats::for_each([]<class T>() {
    const auto rows = [](Device where) { return digits<T>({3, 600}, where); };
    check_against_cpu("softmax", [&](Device where) { return softmax(rows(where), 1); });
    check_against_cpu("softmax's gradient", [&](Device where) {
      const auto x = rows(where).requires_grad_();
      softmax(x, 1).backward(x.detach());
      return x.grad();
    });
    check_against_cpu("cross_entropy", [&](Device where) {
      return cross_entropy(rows(where), digits<std::int64_t>({3}, where));
    });
  });
}

/// The result and the gradients of `normalize(x, weight, bias)`, end to end.
template <class T, class Normalize>
Tensor<T> with_gradients(const Shape& shape, Device where, Normalize normalize) {
  const auto x = digits<T>(shape, where).requires_grad_();
  const auto weight = digits<T>({shape[1]}, where).requires_grad_();
  const auto bias = zeros<T>({shape[1]}, where).requires_grad_();

  const Tensor<T> y = normalize(x, weight, bias);
  y.backward(digits<T>(shape, where).t().contiguous().view(shape) / 64);
  return cat({y.detach().flatten(), x.grad().flatten(), weight.grad(), bias.grad()});
}

TEST_CASE("normalisation and its gradients sum each group") {
  Floats::for_each([]<class T>() {
    check_against_cpu("layer_norm", [](Device where) {
      return with_gradients<T>({12, 600}, where, [](auto& x, auto& weight, auto& bias) {
        return layer_norm(x, {600}, weight, bias);
      });
    });
    check_against_cpu("batch_norm", [](Device where) {
      return with_gradients<T>({200, 3}, where, [](auto& x, auto& weight, auto& bias) {
        return batch_norm(x, {}, {}, weight, bias, /*training=*/true);
      });
    });
  });
}

TEST_CASE("clipping sums the squares of a gradient") {
  Floats::for_each([]<class T>() {
    const auto parameter = zeros<T>({1600}, device()).requires_grad_();
    parameter.backward(full<T>({1600}, 2, device()));
    check_values(nn::utils::clip_grad_norm_({parameter}, 100), {80});
  });
}

TEST_CASE("a variance and a norm sum squares") {
  Floats::for_each([]<class T>() {
    check_against_cpu("var", [](Device where) { return var(digits<T>({1600}, where)); });
    check_against_cpu("norm", [](Device where) { return norm(digits<T>({1600}, where)); });
  });
}

TEST_CASE("a product with narrow weights sums each row") {
  const auto check_for = [](auto narrowed) {
    check_against_cpu("linear", [&](Device where) {
      return round(
          linear(ones({2, 200}, where), narrowed(sign(digits<float>({5, 200}, where)) * 127)));
    });
  };
  check_for([](const Tensor<float>& weights) { return weights.to<Half>(); });
  check_for([](const Tensor<float>& weights) { return weights.to<BFloat16>(); });
  check_for([](const Tensor<float>& weights) { return Int8Blocks{weights}; });
}

TEST_CASE("a product and a transposing copy work through several tiles") {
  Numbers::for_each([]<class T>() {
    check_against_cpu("matmul", [](Device where) {
      return matmul(digits<T>({19, 37}, where), digits<T>({37, 18}, where));
    });
  });
  Floats::for_each([]<class T>() {
    check_against_cpu("t",
                      [](Device where) { return digits<T>({33, 40}, where).t().contiguous(); });
  });
}

TEST_CASE("attention and its gradients work through several tiles") {
  Floats::for_each([]<class T>() {
    check_against_cpu("attention", [](Device where) {
      const auto x = (digits<T>({1, 70, 18}, where) / 16).requires_grad_();
      const auto y = scaled_dot_product_attention(x, x, x, {.is_causal = true});
      y.backward(x.detach());
      return cat({y.detach(), x.grad()});
    });
  });
}

TEST_CASE("a block sorts a row, and keeps the best of a long one") {
  AllTypes::for_each([]<class T>() {
    check_against_cpu("argsort", [](Device where) { return argsort(digits<T>({2, 70}, where)); });
  });
  check_against_cpu("topk",
                    [](Device where) { return topk(digits<float>({2500}, where), 3).indices; });
}

TEST_CASE("Thrust sorts and scans within one block and across several") {
  for (const std::int64_t length : {2100, 6000}) {
    check_against_cpu("argsort",
                      [&](Device where) { return argsort(digits<float>({length}, where)); });
    check_against_cpu("cumsum",
                      [&](Device where) { return cumsum(digits<double>({length}, where), 0); });
    check_against_cpu(
        "cumsum", [&](Device where) { return cumsum(digits<std::int64_t>({length}, where), 0); });
  }
}

}  // namespace devsel::test::shared_memory_test
