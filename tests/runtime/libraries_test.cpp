// Each path through cuBLAS, cuBLASLt and cuDNN, against devsel's own kernel on the same GPU and
// against the CPU. The GPU bundle runs these first.

#include <algorithm>
#include <cmath>
#include <limits>

#include <devsel/freeze.hpp>

#include "support/device.hpp"
#include "support/providers.hpp"

namespace devsel::test::runtime_libraries_test {

/// `work(device)` must draw the same numbers each time.
template <class Work>
void check_paths_agree(const std::string& name, Work work) {
  const auto on = [&](Device where) {
    manual_seed(3);
    return work(where);
  };
  AnyTensor with;
  const std::string providers = providers_of([&] { with = on(device()); });
  fmt::print("{}, {}: {}\n", name, with.dtype(), providers);
  CAPTURE(name, providers);

  const AnyTensor on_cpu = on(Device{});
  double largest = 0;
  for (const double value : values_of(on_cpu))
    largest = std::isfinite(value) ? std::max(largest, std::abs(value)) : largest;
  const Tolerance tolerance{0, 2 * Tolerance::of(with.dtype()).relative * largest};
  check_close(with, on_cpu, tolerance);

  const WithoutLibraries own_kernels;
  AnyTensor without;
  CHECK(providers_of([&] { without = on(device()); }).find("cu") == std::string::npos);
  check_close(with, without, tolerance);
}

template <class T>
Tensor<T> drawn(const Shape& shape, Device where) {
  return randn(shape).template to<T>().to(where);
}

/// The result of `convolve(x, weight, bias)` and the gradients of the first two, end to end.
template <class T, class Convolve>
void check_convolution(const std::string& name, const Shape& input, const Shape& filters,
                       std::int64_t channels, Convolve convolve) {
  check_paths_agree(name, [&](Device where) {
    const auto x = drawn<T>(input, where).requires_grad_();
    const auto weight = drawn<T>(filters, where).requires_grad_();
    const Tensor<T> y = convolve(x, weight, drawn<T>({channels}, where));
    y.backward(drawn<T>(y.shape(), where));
    return cat({y.detach().flatten(), x.grad().flatten(), weight.grad().flatten()});
  });
}

TEMPLATE_TEST_CASE("each library's convolution agrees with the built-in one", "[cuda][libraries]",
                   float, double, Half, BFloat16) {
  using T = TestType;
  const auto with = [](ConvolutionOptions options) {
    return [=](const auto& x, const auto& w, const auto& b) { return conv2d(x, w, b, options); };
  };
  check_convolution<T>("3x3", {2, 8, 6, 5}, {8, 8, 3, 3}, 8, with({.padding = 1}));
  check_convolution<T>("strided", {2, 3, 9, 8}, {4, 3, 3, 2}, 4,
                       with({.stride = {2, 3}, .padding = {1, 0}}));
  check_convolution<T>("dilated groups", {1, 4, 7, 7}, {6, 2, 2, 3}, 6,
                       with({.dilation = {3, 2}, .groups = 2}));
  check_convolution<T>("1x1", {3, 5, 3, 4}, {7, 5, 1, 1}, 7, with({}));
  check_convolution<T>("conv1d", {2, 3, 11}, {4, 3, 5}, 4,
                       [](auto& x, auto& w, const auto& b) { return conv1d(x, w, b); });
  check_convolution<T>("conv3d", {1, 2, 3, 4, 4}, {3, 2, 2, 3, 3}, 3,
                       [](auto& x, auto& w, const auto& b) { return conv3d(x, w, b); });
  check_convolution<T>(
      "transposed", {2, 4, 3, 3}, {4, 3, 3, 3}, 3, [](auto& x, auto& w, const auto& b) {
        return conv_transpose2d(x, w, b, {.stride = 2, .padding = 1, .output_padding = 1});
      });
}

TEST_CASE("under Autocast, a library rounds nothing but the operands", "[cuda][libraries]") {
  const Autocast autocast{GENERATE(DType::bfloat16, DType::float16)};
  const std::int64_t side = GENERATE(1, 3);
  check_convolution<float>("Autocast", {2, 8, 5, 5}, {8, 8, side, side}, 8,
                           [](auto& x, auto& w, const auto& b) { return conv2d(x, w, b); });
}

TEST_CASE("a library keeps a NaN within the windows that hold it", "[cuda][libraries]") {
  check_paths_agree("NaN", [](Device where) {
    const auto x = drawn<float>({1, 8, 8, 8}, where);
    x[0][0][3][4].fill_(std::numeric_limits<float>::quiet_NaN());
    return conv2d(x, drawn<float>({8, 8, 3, 3}, where), {}, {.padding = 1});
  });
}

TEMPLATE_TEST_CASE("cuDNN's attention agrees with the built-in one", "[cuda][libraries]", Half,
                   BFloat16) {
  const std::int64_t key_heads = GENERATE(4, 2);
  check_paths_agree("attention", [&](Device where) {
    const auto query = drawn<TestType>({2, 17, 4, 16}, where).transpose(1, 2);
    const auto key = drawn<TestType>({2, key_heads, 9, 16}, where);
    const auto value = drawn<TestType>({2, key_heads, 9, 8}, where);
    return scaled_dot_product_attention(query, key, value, {.scale = 0.3, .enable_gqa = true});
  });
}

TEMPLATE_TEST_CASE("cuBLAS's product agrees with the built-in one", "[cuda][libraries]", float,
                   double, Half, BFloat16) {
  check_paths_agree("matmul", [](Device where) {
    const auto a = drawn<TestType>({2, 5, 24}, where);
    return matmul(a, drawn<TestType>({2, 9, 24}, where).transpose(1, 2));
  });
}

TEMPLATE_TEST_CASE("a frozen model's fused products and its graph agree with plain kernels",
                   "[cuda][libraries]", float, BFloat16) {
  using T = TestType;
  const int activation = GENERATE(0, 1, 2);
  check_paths_agree("frozen", [&](Device where) {
    const auto weight = drawn<T>({8, 24}, where);
    const auto bias = drawn<T>({8}, where);
    const auto layer = [&](const Tensor<T>& x) {
      Tensor<T> y = linear(x, weight, bias);
      if (activation == 0) return y;
      return activation == 1 ? relu(y) : gelu(y, GeluForm::tanh);
    };
    auto frozen = freeze(layer, zeros<T>({5, 24}, where));
    const Tensor<T> first = frozen(drawn<T>({5, 24}, where));

    const auto x = drawn<T>({5, 24}, where);
    x[2][7].fill_(std::numeric_limits<float>::quiet_NaN());
    return cat({first, frozen(x)});
  });
}

}  // namespace devsel::test::runtime_libraries_test
