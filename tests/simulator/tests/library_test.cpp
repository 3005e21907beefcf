// The stand-ins for cuBLAS and NVML.

#include <cublas_v2.h>

#include <cmath>

#include "nvml/nvml.hpp"
#include "support/catch.hpp"
#include "tests/resources.hpp"

namespace devsel::sim::test {
namespace {

constexpr cublasOperation_t plain = CUBLAS_OP_N;
constexpr cublasOperation_t transposed = CUBLAS_OP_T;

struct Blas : Owner<cublasHandle_t, cublasDestroy> {
  Blas() { REQUIRE(cublasCreate(slot()) == CUBLAS_STATUS_SUCCESS); }
};

/// The product of [1 2 3; 4 5 6] and [1; 10; 100], with every argument open to change.
struct Product : FreshMachine {
  Blas blas;
  DeviceArray<float> a{std::vector<float>{1, 4, 2, 5, 3, 6}};
  DeviceArray<float> b{std::vector<float>{1, 10, 100}};
  DeviceArray<float> c{std::vector<float>{1000, 2000}};

  cublasOperation_t op_a = plain;
  int m = 2, k = 3, lda = 2, ldb = 3, ldc = 2;
  float alpha = 1, beta = 0;

  cublasStatus_t multiply() const {
    return cublasSgemm(blas, op_a, plain, m, 1, k, &alpha, a, lda, b, ldb, &beta, c, ldc);
  }

  std::vector<float> result() const {
    REQUIRE(multiply() == CUBLAS_STATUS_SUCCESS);
    return c.download();
  }
};

TEST_CASE_METHOD(Product, "gemm is column-major") {
  SECTION("beta of 0 ignores C") {
    check(cudaMemset(c, 0xFF, 8));
    CHECK(result() == std::vector<float>{321, 654});
  }
  SECTION("alpha and beta scale") {
    alpha = 2;
    beta = -1;
    CHECK(result() == std::vector<float>{-358, -692});
  }
  SECTION("transposed") {
    op_a = transposed;
    lda = 3;
    CHECK(result() == std::vector<float>{241, 635});
  }
  SECTION("an empty sum is 0") {
    k = 0;
    CHECK(result() == std::vector<float>{0, 0});
  }
}

TEST_CASE_METHOD(Product, "gemm rejects bad sizes") {
  SECTION("negative m") { m = -1; }
  SECTION("short lda") { lda = 1; }
  SECTION("short lda when transposed") { op_a = transposed; }
  SECTION("short ldc") { ldc = 1; }
  SECTION("ldb of 0 when B is empty") { k = ldb = 0; }

  CHECK(multiply() == CUBLAS_STATUS_INVALID_VALUE);
  CHECK(counters().gemms == 0);
}

TEST_CASE_METHOD(Product, "gemm needs the handle's device, and a stream of that device") {
  check(cudaSetDevice(1));
  CHECK(multiply() == CUBLAS_STATUS_EXECUTION_FAILED);

  const TestStream foreign;
  check(cudaSetDevice(0));
  cublasSetStream(blas, foreign);
  CHECK(multiply() == CUBLAS_STATUS_EXECUTION_FAILED);
}

TEST_CASE_METHOD(Product, "gemm is queued on the handle's stream") {
  const TestStream stream;
  cublasSetStream(blas, stream);
  REQUIRE(multiply() == CUBLAS_STATUS_SUCCESS);
  check(cudaStreamSynchronize(nullptr));
  CHECK(census().queued_operations == 1);
  check(cudaStreamSynchronize(stream));
  CHECK(census().queued_operations == 0);
}

TEST_CASE_METHOD(Product, "a workspace must be aligned, and setting the stream discards it") {
  const std::vector<char> zeros(512);
  const DeviceArray<char> workspace(zeros);
  CHECK(cublasSetWorkspace(blas, workspace.get() + 16, 256) == CUBLAS_STATUS_INVALID_VALUE);
  cublasSetWorkspace(blas, workspace, 512);
  cublasSetStream(blas, nullptr);
  result();
  CHECK(workspace.download() == zeros);

  cublasSetWorkspace(blas, workspace, 512);
  result();
  CHECK(workspace.download() != zeros);
}

TEST_CASE_METHOD(Product, "TF32 is used only on request") {
  const std::vector<float> precise = {1 + 0x1p-20F, 0, 0};
  check(cudaMemcpy(b, precise.data(), 12, cudaMemcpyHostToDevice));
  CHECK(result().front() == precise.front());
  cublasSetMathMode(blas, CUBLAS_TF32_TENSOR_OP_MATH);
  CHECK(result().front() == 1);
}

TEST_CASE_METHOD(Product, "cuBLAS calls can be made to fail") {
  const Injection by_name({.call = "cublasSgemm", .error = CUBLAS_STATUS_ALLOC_FAILED});
  CHECK(multiply() == CUBLAS_STATUS_ALLOC_FAILED);
  const Injection next_call(Fault{});
  CHECK(multiply() == CUBLAS_STATUS_EXECUTION_FAILED);
  CHECK(cublasSetStream(nullptr, nullptr) == CUBLAS_STATUS_NOT_INITIALIZED);

  configure(&Settings::cublas, false);
  cublasHandle_t another = nullptr;
  CHECK(cublasCreate(&another) == CUBLAS_STATUS_NOT_INITIALIZED);
}

TEST_CASE_METHOD(FreshMachine, "a batch can share one operand through a stride of 0") {
  const Blas blas;
  const DeviceArray<double> a(std::vector<double>{1, 2, 3, 4});
  const DeviceArray<double> b(std::vector<double>{1, 10});
  const DeviceArray<double> c(2);
  const double one = 1;
  const double zero = 0;
  REQUIRE(cublasDgemmStridedBatched_64(blas, plain, transposed, 1, 1, 2, &one, a, 1, 2, b, 1, 0,
                                       &zero, c, 1, 1, 2) == CUBLAS_STATUS_SUCCESS);
  CHECK(c.download() == std::vector<double>{21, 43});
  CHECK(counters().gemms == 1);
  CHECK(counters().gemm_bytes == sizeof(double) * 2 * (2 + 2 + 1));
}

TEST_CASE_METHOD(FreshMachine, "NVML finds a CUDA device by its bus, and reports on it") {
  using namespace nvml;
  check(cudaSetDevice(1));
  const DeviceArray<char> used(100);
  char bus_id[16];
  check(cudaDeviceGetPCIBusId(bus_id, sizeof bus_id, 1));

  Board* board = nullptr;
  CHECK(nvmlDeviceGetHandleByPciBusId_v2(bus_id, &board) == uninitialised);
  REQUIRE(nvmlInit_v2() == success);
  CHECK(nvmlDeviceGetHandleByUUID("GPU-0", &board) == not_found);
  REQUIRE(nvmlDeviceGetHandleByPciBusId_v2(bus_id, &board) == success);

  Memory memory{};
  Utilization utilization{};
  configure(&Settings::utilization, 80);
  CHECK(nvmlDeviceGetMemoryInfo(board, &memory) == success);
  CHECK(nvmlDeviceGetUtilizationRates(board, &utilization) == success);
  CHECK(memory.used == 100);
  CHECK(utilization.gpu == 80);
  CHECK(nvmlShutdown() == success);

  configure(&Settings::nvml, false);
  CHECK(nvmlInit_v2() == driver_not_loaded);
}

}  // namespace
}  // namespace devsel::sim::test
