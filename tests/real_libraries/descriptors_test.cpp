// The real libraries check descriptors without a GPU, though they then choose and run nothing.

#include <cstdint>
#include <random>

#include <devsel/backend/cuda/libraries/epilogue.cuh>
#include <devsel/ops/attention/cuda/cudnn.cuh>
#include <devsel/ops/convolution/cuda/cudnn.cuh>

#include "support/catch.hpp"

namespace devsel::test::descriptors_test {

namespace gpu = detail::gpu;

const gpu::CudnnApi& cudnn() {
  static const gpu::CudnnApi api{DEVSEL_CUDNN_LIBRARY};
  REQUIRE(api.library.failure().empty());
  return api;
}

alignas(256) char memory[256];

TEST_CASE("cuDNN takes each convolution, unless its padding is uneven") {
  std::mt19937 random{21};
  const auto from = [&](std::int64_t least, std::int64_t most) {
    return std::uniform_int_distribution{least, most}(random);
  };
  const auto any_axis = [&] {
    detail::SlidingAxis axis{from(13, 40), 0, from(1, 4), from(1, 3), from(0, 5), from(1, 4)};
    axis.outputs = ((axis.inputs + (2 * axis.padding) - axis.reach()) / axis.stride) + 1;
    return axis;
  };

  for (int round = 0; round < 100; ++round) {
    const std::int64_t groups = from(1, 3);
    const detail::ConvolutionPlan plan{
        from(1, 4), groups * from(1, 9), groups * from(1, 9), groups, {any_axis(), any_axis()}};
    for (const DType dtype : {DType::float32, DType::float64, DType::float16, DType::bfloat16}) {
      CAPTURE(round, dtype);
      detail::AnyConvolution call{{}, {}, dtype, nullptr, nullptr, nullptr, nullptr, plan};
      REQUIRE(gpu::CudnnConvolution::fits(plan));
      CHECK(gpu::CudnnConvolution{cudnn(), call, round % 2 == 0}.describe());

      ++call.plan.windows.columns.outputs;
      CHECK_FALSE(gpu::CudnnConvolution{cudnn(), call, false}.describe());
    }
  }
}

TEST_CASE("cuDNN takes attention's operation and its arguments") {
  const DType dtype = GENERATE(DType::float16, DType::bfloat16);
  const detail::HalfAttend::Operand query{memory, {2, 4, 32, 64}, {8192, 64, 256, 1}};
  const detail::HalfAttend::Operand keys{memory, {2, 2, 16, 64}, {2048, 1024, 64, 1}};
  detail::HalfAttend call{{}, dtype, memory, query, keys, keys, 0.125F, false, nullptr};
  REQUIRE(gpu::CudnnAttention::fits(call));

  const gpu::CudnnAttention attention{cudnn(), call};
  CHECK(attention.is_described());
  CHECK(attention.arguments(call, memory));

  call.key.sizes[3] = 32;
  CHECK_FALSE(gpu::CudnnAttention{cudnn(), call}.is_described());
}

TEST_CASE("cuBLASLt takes each product with an epilogue") {
  const gpu::CublasLtApi api;
  REQUIRE(api.library.failure().empty());

  const DType dtype = GENERATE(DType::float32, DType::float16, DType::bfloat16);
  const auto activation =
      GENERATE(detail::Activation::none, detail::Activation::relu, detail::Activation::tanh_gelu);
  const bool may_use_tf32 = GENERATE(false, true);
  const gpu::BlasProduct<void> sizes{
      8,     5,      24,    1,     {memory, true, 24, 0}, {memory, false, 24, 0},
      false, memory, dtype, dtype, may_use_tf32};

  const gpu::EpilogueProduct product{api, sizes, memory, activation};
  CHECK(product.is_valid);
  CHECK(product.preference(detail::mib) != nullptr);
}

}  // namespace devsel::test::descriptors_test
