// When cuDNN is used, and what happens when it declines or fails.

#include <string>

#include <devsel/freeze.hpp>

#include "simulator/control.hpp"
#include "support/device.hpp"
#include "support/process.hpp"
#include "support/providers.hpp"

namespace devsel::test::cudnn_test {

constexpr const char* own_convolution = "cuBLAS and the built-in kernel";

template <class T = float>
Tensor<T> convolved(Device where = "cuda") {
  return conv2d(ones<T>({1, 2, 3, 3}, where), ones<T>({1, 2, 3, 3}, where), ones<T>({1}, where));
}

Tensor<Half> attended(const AttentionOptions& options = {}) {
  const auto x = ones<Half>({1, 1, 16, 8}, "cuda");
  return mean(scaled_dot_product_attention(x, x, x * 3, options));
}

TEMPLATE_TEST_CASE("a convolution and both its gradients go to cuDNN", "", float, double, Half,
                   BFloat16) {
  const auto x = ones<TestType>({1, 1, 2, 2}, "cuda:1").requires_grad_();
  CHECK(providers_of([&] { sum(conv2d(x, x)).backward(); }) == "cuDNN, cuDNN, cuDNN");
  check_values(x.grad(), {2, 2, 2, 2});
  CHECK_FALSE(cuda::status().cudnn_path.empty());
}

TEST_CASE("cuDNN's heuristics are asked once for each case") {
  for (int i = 0; i < 3; ++i) check_values(convolved(), {19});
  CHECK(sim::counters().calls("cudnnGetConvolutionForwardAlgorithm_v7") == 1);
  CHECK(sim::counters().cudnn_calls == 3);
}

TEST_CASE("a 1x1 convolution is a plain product") {
  const auto x = ones({2, 3, 1, 2}, "cuda");
  check_values(conv2d(x, ones({1, 3, 1, 1}, "cuda")), {3, 3, 3, 3});
  CHECK(sim::counters().gemms == 1);
  CHECK(sim::counters().cudnn_calls == 0);
}

TEST_CASE("cuDNN uses TF32 only if it is switched on") {
  const auto x = full({1, 1, 1, 2}, 1 + 0x1p-15, "cuda");
  const auto total = [&] { return conv2d(x, ones_like(x)).item(); };
  CHECK(total() == 2 + 0x1p-14F);
  set_float32_matmul_precision("high");
  CHECK(total() == 2);
  set_float32_matmul_precision("highest");
}

TEST_CASE("what cuDNN cannot describe goes to the built-in kernel") {
  const auto x = ones({1, 1, 3, 3}, "cuda");
  const auto filter = ones({1, 1, 2, 2}, "cuda");
  CHECK(providers_of([&] { return conv2d(x, filter, {}, {.padding = "same"}); }) ==
        own_convolution);

  const auto misaligned = ones({2, 1, 3, 3}, "cuda").slice(0, 1, 2);
  CHECK(providers_of([&] { return conv2d(misaligned, filter); }) == own_convolution);
}

TEMPLATE_TEST_CASE("a convolution is right whichever call to cuDNN fails", "", float, BFloat16) {
  const std::string call = GENERATE(
      "cudnnCreate", "cudnnCreateTensorDescriptor", "cudnnSetFilter4dDescriptor",
      "cudnnSetConvolutionMathType", "cudnnSetStream", "cudnnGetConvolutionForwardAlgorithm_v7",
      "cudnnGetConvolutionForwardWorkspaceSize", "cudnnConvolutionForward");
  CAPTURE(call);
  CHECK(holds_in_child([&] {
    const sim::Injection broken{{.call = call, .error = 4000, .times = sim::Fault::always}};
    Tensor<TestType> y;
    return providers_of([&] { y = convolved<TestType>(); }) == own_convolution && y.item() == 19;
  }));
}

TEST_CASE("if cuDNN's first algorithm fails, the next one runs") {
  const sim::Injection declined{{.call = "cudnnConvolutionForward", .error = 3000}};
  check_values(convolved(), {19});
  CHECK(declined.fired());
  CHECK(sim::counters().cudnn_calls == 1);
}

TEST_CASE("the status says that cuDNN will not start") {
  sim::configure(&sim::Settings::cudnn, false);
  check_contains(cuda::status().message, "cuDNN could not be started");
  CHECK(cuda::status().cudnn_path.empty());
}

TEST_CASE("half-precision attention goes to cuDNN where that has a kernel") {
  CHECK(providers_of([] { check_values(attended(), {3}); }) == "cuDNN");
  CHECK(providers_of([] { check_values(attended({.is_causal = true}), {3}); }) ==
        "the built-in kernel");

  auto frozen = freeze([](const Tensor<Half>& x) { return scaled_dot_product_attention(x, x, x); },
                       zeros<Half>({1, 1, 16, 8}, "cuda"));
  frozen.run();
  CHECK(providers_of([&] { check_values(mean(frozen(ones<Half>({1, 1, 16, 8}, "cuda"))), {1}); }) ==
        "cuDNN in a CUDA graph");
}

TEST_CASE("cuDNN plans attention for only a few layouts, unless the model is frozen") {
  const auto attend = [](const Tensor<Half>& x) { return scaled_dot_product_attention(x, x, x); };
  for (std::int64_t length = 16; length < 33; ++length) {
    CHECK(providers_of([&] { return attend(ones<Half>({1, 1, length, 8}, "cuda")); }) ==
          (length < 32 ? "cuDNN" : "the built-in kernel"));
  }
  CHECK(providers_of([&] { return freeze(attend, ones<Half>({1, 1, 40, 8}, "cuda")); }) == "cuDNN");
}

TEST_CASE("attention is right whichever call to cuDNN fails") {
  const std::string call =
      GENERATE("cudnnBackendCreateDescriptor", "cudnnBackendSetAttribute", "cudnnBackendFinalize",
               "cudnnBackendGetAttribute", "cudnnBackendExecute");
  const int skip = GENERATE(0, 1, 5, 7);
  if (skip > 0 && (call == "cudnnBackendGetAttribute" || call == "cudnnBackendExecute")) return;
  CAPTURE(call, skip);
  CHECK(holds_in_child([&] {
    const sim::Injection broken{
        {.call = call, .error = 3000, .skip = skip, .times = sim::Fault::always}};
    Tensor<Half> y;
    return providers_of([&] { y = attended(); }) == "the built-in kernel" && y.item() == 3;
  }));
}

}  // namespace devsel::test::cudnn_test
