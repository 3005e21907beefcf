// cuBLAS and NVML, which devsel loads only when it needs them and can do without.

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <tuple>

#include <devsel/core/byte_size.hpp>

#include "simulator/control.hpp"
#include "support/device.hpp"
#include "support/process.hpp"

namespace devsel::test::libraries_test {

namespace fs = std::filesystem;

/// The simulator's cuBLAS, which lies beside its runtime.
fs::path simulated_cublas() {
  Dl_info runtime{};
  REQUIRE(dladdr(reinterpret_cast<void*>(sim::reset_counters), &runtime) != 0);
  return fs::path{runtime.dli_fname}.replace_filename("libcublas.so." +
                                                      std::to_string(CUDART_VERSION / 1000));
}

TEST_CASE("cuBLAS is found in the active environment", "[.][cublas-off-the-path]") {
  const auto [variable, folder] = GENERATE(table<const char*, const char*>(
      {{"CONDA_PREFIX", "lib"},
       {"CONDA_PREFIX", "lib/python3.12/site-packages/nvidia/cu13/lib"},
       {"VIRTUAL_ENV", "lib/python3.9/site-packages/nvidia/cublas/lib"}}));
  const fs::path prefix = fs::temp_directory_path() / fmt::format("devsel [env] {}", getpid());
  const fs::path library = prefix / folder / simulated_cublas().filename();
  fs::create_directories(library.parent_path());
  fs::copy_file(simulated_cublas(), library);

  const Variable active{variable, prefix.c_str()};
  CHECK(holds_in_child([&] {
    const cuda::Status status = cuda::status();
    return status.cublas_path == library && contains(status.message, library.string()) &&
           matmul(ones({1, 40}, "cuda"), ones({40, 1}, "cuda")).item() == 40 &&
           sim::counters().gemms == 1;
  }));
  fs::remove_all(prefix);
}

TEST_CASE("without cuBLAS the status says so and matmul is right", "[.][hidden-libraries]") {
  CHECK(cuda::status().usable);
  check_contains(cuda::status().message, "cuBLAS could not be loaded");
  CHECK(cuda::status().cublas_path.empty());
  check_values(matmul(ones({1, 40}, "cuda"), ones({40, 2}, "cuda")), {40, 40});
  check_values(matmul(ones<Half>({1, 40}, "cuda"), ones<Half>({40, 2}, "cuda")), {40, 40});
  CHECK(sim::counters().gemms == 0);
}

TEST_CASE("without cuDNN and cuBLASLt the status says so", "[.][hidden-libraries]") {
  const cuda::Status status = cuda::status();
  check_contains(status.message, "cuDNN could not be loaded");
  check_contains(status.message, "cuBLASLt could not be loaded");
  CHECK((status.cudnn_path + status.cublas_lt_path).empty());
}

TEST_CASE("without NVML utilisation is absent", "[.][hidden-libraries]") {
  CHECK_FALSE(cuda::utilization(0).has_value());
}

TEST_CASE("cuBLAS and NVML are used where they are present") {
  check_values(matmul(ones({1, 40}, "cuda"), ones({2, 40}, "cuda").t()), {40, 40});
  CHECK(sim::counters().gemms == 1);
  CHECK(fs::equivalent(cuda::status().cublas_path, simulated_cublas()));
  CHECK(cuda::utilization("cuda:1") == sim::settings().utilization);

  const sim::Injection under_mig{{.call = "nvmlDeviceGetUtilizationRates", .error = 3}};
  CHECK_FALSE(cuda::utilization(0).has_value());
}

TEST_CASE("sizes that cuBLAS does not support go to the built-in kernel") {
  const sim::Injection not_supported{{.call = "cublasSgemmStridedBatched", .error = 15}};
  const auto x = ones({1, 3}, "cuda");
  check_values(linear(x, ones({2, 3}, "cuda"), ones({2}, "cuda")), {4, 4});
  CHECK(not_supported.fired());
}

TEMPLATE_TEST_CASE("half products go to cuBLAS, unless it declines them", "", Half, BFloat16) {
  const auto x = ones<TestType>({1, 3}, "cuda");
  const auto product = [&] { return linear(x, x.expand({2, 3}).contiguous(), x[0].slice(0, 1)); };
  sim::reset_counters();
  check_values(product(), {4, 4});
  CHECK(sim::counters().calls("cublasGemmStridedBatchedEx") == 1);

  const sim::Injection declined{{.call = "cublasGemmStridedBatchedEx", .error = GENERATE(8, 15)}};
  check_values(product(), {4, 4});
  CHECK(declined.fired());
}

TEST_CASE("Autocast sends a product and both its gradients to cuBLAS's mixed types") {
  const auto x = ones({2, 2}, "cuda").requires_grad_();
  const Autocast autocast;
  sum(matmul(x, x)).backward();
  check_values(x.grad(), {4, 4, 4, 4});
  CHECK(sim::counters().calls("cublasGemmStridedBatchedEx") == 3);
  CHECK(sim::counters().gemms == 3);
}

TEST_CASE("a GPU without bfloat16 units multiplies such matrices in float") {
  CHECK(holds_in_child([] {
    sim::configure(&sim::Settings::compute_capability, 75);
    const auto x = ones<BFloat16>({2, 2}, "cuda");
    return matmul(x, x)[0][0].item() == 2 &&
           sim::counters().calls("cublasGemmStridedBatchedEx") == 0;
  }));
}

TEST_CASE("a GPU on which cuBLAS will not start uses the built-in kernel and says so") {
  const sim::Injection broken{
      {.call = "cublasCreate", .error = 1, .device = 0, .times = sim::Fault::always}};
  check_values(matmul(ones({1, 40}, "cuda:0"), ones({40, 2}, "cuda:0")), {40, 40});
  CHECK(sim::counters().gemms == 0);
  check_contains(cuda::status().message, "cuBLAS could not be started");
  CHECK(cuda::status().cublas_path.empty());

  check_values(matmul(ones({1, 40}, "cuda:1"), ones({40, 2}, "cuda:1")), {40, 40});
  CHECK(sim::counters().gemms == 1);
}

TEST_CASE("the status finds that cuBLAS will not start before any product does") {
  sim::configure(&sim::Settings::cublas, false);
  CHECK(cuda::status().usable);
  check_contains(cuda::status().message, "cublasCreate failed: the library was not initialized");
}

TEST_CASE("the gradient of a summed product goes to cuBLAS") {
  const auto a = tensor<float>({{1, 2, 3}, {4, 5, 6}}, "cuda").requires_grad_();
  const auto b = tensor<float>({{1, 2}, {3, 4}, {5, 6}}, "cuda").requires_grad_();
  sum(matmul(a, b)).backward();

  check_values(a.grad(), {3, 7, 11, 3, 7, 11});
  check_values(b.grad(), {5, 5, 7, 7, 9, 9});
  CHECK(sim::counters().gemms == 3);
}

TEST_CASE("operands of any strides go to cuBLAS") {
  const auto product_on = [](Device where, int form) {
    const auto x = arange<float>(96, where).reshape({2, 6, 8});
    const Tensor<float> operands[] = {x.slice(1, 0, 6, 2).slice(2, 0, 6, 2),
                                      x.slice(1, 0, 1).slice(2, 0, 3).expand({2, 3, 3}),
                                      x[1].slice(0, 0, 3).slice(1, 0, 1).expand({2, 3, 3})};
    return matmul(operands[form], operands[(form + 1) % 3]);
  };
  const int form = GENERATE(0, 1, 2);
  sim::reset_counters();
  check_close(product_on("cuda", form), product_on("cpu", form));
  CHECK(sim::counters().gemms == 1);
}

TEST_CASE("a broadcast operand that is too large to copy is read where it lies") {
  sim::configure(&sim::Settings::memory_bytes, 8192);
  const auto column = full({64, 1}, 2, "cuda");
  check_values(sum(matmul(ones({1, 1}, "cuda").expand({64, 64}), column)), {64 * 64 * 2});
}

TEST_CASE("cuBLAS makes do with a small workspace on a full GPU") {
  sim::configure(&sim::Settings::memory_bytes, 3 * detail::mib);
  check_values(matmul(ones({1, 40}, "cuda"), ones({40, 2}, "cuda")), {40, 40});
  CHECK(sim::counters().gemms == 1);
}

TEST_CASE("a batch of more than 65535 products goes to cuBLAS in parts") {
  constexpr std::int64_t batch = 70000;
  const auto a = arange<float>(2 * batch).reshape({batch, 1, 2});
  const auto b = (arange<std::int64_t>(2 * batch) % 7).to<float>().reshape({batch, 2, 1});
  check_close(matmul(a.to("cuda"), b.to("cuda")), matmul(a, b));
  CHECK(sim::counters().gemms == 2);
}

TEST_CASE("cuBLAS's workspace comes from the cache and has the size that its manual gives") {
  const auto [capability, bytes] =
      GENERATE(table<int, std::size_t>({{86, 4 * detail::mib}, {90, 32 * detail::mib}}));
  CHECK(holds_in_child([capability = capability, bytes = bytes] {
    sim::configure(&sim::Settings::compute_capability, capability);
    const auto x = ones({2, 2}, "cuda");
    const auto y = matmul(x, x);
    const bool was_lent = cuda::max_memory_allocated() == cuda::memory_allocated() + bytes;
    return was_lent && sim::counters().calls("cublasSetWorkspace") == 1 && y[0][0].item() == 2;
  }));
}

}  // namespace devsel::test::libraries_test
