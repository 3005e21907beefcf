// A frozen model on a GPU: its fused products, and its CUDA graph.

#include <cmath>
#include <limits>
#include <string>

#include <devsel/freeze.hpp>

#include "simulator/control.hpp"
#include "support/device.hpp"
#include "support/process.hpp"
#include "support/providers.hpp"

namespace devsel::test::frozen_on_gpu_test {

using Floats = Tensor<float>;
constexpr const char* gpu = "cuda:1";

/// Each output is relu(the sum of the inputs - 1).
Frozen<Floats> frozen_layer() {
  const auto layer = [weight = ones({2, 4}, gpu), bias = -ones({2}, gpu)](const Floats& x) {
    return relu(linear(x, weight, bias));
  };
  return freeze(layer, zeros({1, 4}, gpu));
}

TEST_CASE("from its second run, a frozen model is one graph launch") {
  const auto filters = ones({2, 1, 3, 3}, gpu);
  const auto weight = ones({4, 8}, gpu);
  const auto model = [&](const Floats& x) {
    return cumsum(sort(softmax(linear(relu(conv2d(x, filters)).flatten(1), weight) + x[0][0][0], 1))
                      .values,
                  1)
        .clone();
  };
  auto frozen = freeze(model, zeros({1, 1, 4, 4}, gpu));
  frozen.run();

  const auto x = rand({1, 1, 4, 4}).to(gpu);
  frozen.input<float>(0).copy_(x);
  sim::reset_counters();
  frozen.run();
  const sim::Counters cost = sim::counters();
  CHECK(cost.graph_launches == 1);
  CHECK(cost.launches + cost.gemms + cost.cudnn_calls + cost.device_copies +
            cost.device_allocations + cost.host_waits ==
        0);
  check_close(frozen.output<float>(0), model(x));
}

TEST_CASE("cuBLASLt does a product with its bias and its activation") {
  auto frozen = frozen_layer();
  check_contains(frozen.str(), "linear + relu");
  sim::reset_counters();
  CHECK(providers_of([&] { check_values(frozen(ones({1, 4}, gpu)), {3, 3}); }) == "cuBLASLt");
  CHECK(providers_of([&] { check_values(frozen(zeros({1, 4}, gpu)), {0, 0}); }) ==
        "cuBLASLt in a CUDA graph");
  CHECK(sim::counters().calls("cublasLtMatmulAlgoGetHeuristic") == 1);
}

TEST_CASE("a ReLU that would turn NaN into zero is not fused") {
  sim::configure(&sim::Settings::relu_keeps_nan, false);
  auto frozen = frozen_layer();
  for (int run = 0; run < 2; ++run) {
    CHECK(std::isnan(
        frozen(full({1, 4}, std::numeric_limits<float>::quiet_NaN(), gpu))[0][0].item()));
    check_values(frozen(-ones({1, 4}, gpu)), {0, 0});
  }
}

TEST_CASE("a product that the model also needs before its activation keeps both") {
  const auto weight = -ones({1, 4}, gpu);
  const auto both = [&](const Floats& x) {
    const Floats y = linear(x, weight);
    return cat({relu(y), y});
  };
  check_values(freeze(both, zeros({1, 4}, gpu))(ones({1, 4}, gpu)), {0, -4});
}

TEST_CASE("a frozen model is right whichever call to cuBLASLt or of a capture fails") {
  const std::string call =
      GENERATE("cublasLtCreate", "cublasLtMatmulDescCreate", "cublasLtMatmulDescSetAttribute",
               "cublasLtMatrixLayoutCreate", "cublasLtMatmulPreferenceSetAttribute",
               "cublasLtMatmulAlgoGetHeuristic", "cublasLtMatmul", "cudaStreamBeginCapture",
               "cudaStreamEndCapture", "cudaGraphInstantiateWithFlags");
  CAPTURE(call);
  CHECK(holds_in_child([&] {
    auto frozen = frozen_layer();
    const sim::Injection broken{{.call = call, .error = 1, .times = sim::Fault::always}};
    frozen.run();
    Floats y;
    const std::string providers = providers_of([&] { y = frozen(ones({1, 4}, gpu)); });
    return y[0][1].item() == 3 &&
           providers == (call.starts_with("cuda") ? "cuBLASLt" : "cuBLAS in a CUDA graph");
  }));
}

TEST_CASE("a graph follows the TF32 switch") {
  auto frozen = frozen_layer();
  const auto x = full({1, 4}, 1 + 0x1p-15, gpu);
  for (const bool is_on : {false, false, true, true, false}) {
    set_float32_matmul_precision(is_on ? "high" : "highest");
    CHECK(frozen(x)[0][0].item() == (is_on ? 3 : 3 + 0x1p-13F));
  }
  CHECK(sim::counters().graph_launches == 2);
}

TEST_CASE("a graph reports a bad index on whichever stream it runs") {
  const auto table = ones({3, 2}, gpu);
  auto frozen = freeze([&](const Tensor<std::int64_t>& ids) { return embedding(ids, table); },
                       zeros<std::int64_t>({1}, gpu));
  for (const Stream& stream : {current_stream(gpu), Stream{gpu}}) {
    const StreamGuard guard{stream};
    check_values(frozen(full<std::int64_t>({1}, 2, gpu)), {1, 1});
    CHECK_THROWS_WITH(frozen(full<std::int64_t>({1}, 3, gpu)).cpu(), Catch::Contains("index 3"));
  }
  CHECK(sim::counters().graph_launches == 2);
}

TEST_CASE("copies of a frozen model run their graphs on two streams at once") {
  auto first = frozen_layer();
  auto second = first;
  const Stream other{gpu};
  for (int run = 0; run < 3; ++run) {
    const Floats a = first(full({1, 4}, run + 1, gpu));
    const StreamGuard guard{other};
    check_values(second(full({1, 4}, run + 2, gpu)) - a, {4, 4});
  }
}

}  // namespace devsel::test::frozen_on_gpu_test
