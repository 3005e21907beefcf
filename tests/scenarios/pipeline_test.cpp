#include <cuda_runtime_api.h>
#include <algorithm>
#include <cstdint>
#include <iterator>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "simulator/control.hpp"
#include "support/device.hpp"

namespace devsel::test::pipeline_test {

/// A loader that feeds a model on cuda:1, and the answers that the CPU gives.
class Inference {
 public:
  explicit Inference(int workers) : workers_{workers} {
    const NoGrad no_grad;
    expected_ = softmax(model_(inputs_), 1).to_vector();
    model_.to("cuda:1");
  }

  auto loader() const {
    return data::DataLoader{
        data::TensorDataset{inputs_},
        {.batch_size = 16, .num_workers = workers_, .pin_memory = true, .device = "cuda:1"}};
  }

  /// Whether one pass gives the right answers. They are read only at its end, so the GPU lags.
  bool pass(const auto& batches) const {
    const NoGrad no_grad;
    std::vector<Tensor<float>> results;
    for (auto& [x] : batches) results.push_back(softmax(model_(x), 1));

    std::vector<float> actual;
    for (const Tensor<float>& result : results) {
      std::ranges::copy(result.to_vector(), std::back_inserter(actual));
    }
    return std::ranges::equal(actual, expected_, [](float a, float b) {
      return Tolerance::of(DType::float32).accepts(a, b);
    });
  }

 private:
  int workers_;
  Tensor<float> inputs_ = randn({100, 12});
  nn::Sequential<float> model_{nn::Linear<float>{12, 8}, nn::ReLU{}, nn::Linear<float>{8, 3}};
  std::vector<float> expected_;
};

TEST_CASE("a loader for the second GPU makes no context on the first") {
  const Inference job{2};
  CHECK(job.pass(job.loader()));
  cuda::empty_cache();
  CHECK(sim::census().contexts == std::set{1});
}

TEST_CASE("a warm loop allocates nothing and uploads on a stream of its own", "[caching]") {
  const Inference job{GENERATE(0, 2)};
  const auto loader = job.loader();
  REQUIRE(job.pass(loader));

  sim::reset_counters();
  for (int epoch = 0; epoch < 5; ++epoch) REQUIRE(job.pass(loader));
  const sim::Counters counted = sim::counters();
  CHECK(counted.device_allocations == 0);
  CHECK(counted.pinned_allocations == 0);
  CHECK(counted.device_waits == 0);
  CHECK(counted.uploads == 35);
  CHECK(counted.pageable_copies == counted.downloads);
  REQUIRE(counted.upload_streams.size() == 1);
  REQUIRE(counted.kernel_streams.size() == 1);
  CHECK(counted.upload_streams != counted.kernel_streams);
}

TEST_CASE("the next upload is queued before a batch is handed over") {
  const Inference job{0};
  const auto loader = job.loader();
  sim::reset_counters();
  const auto batch = loader.begin();
  (void)*batch;
  CHECK(sim::counters().uploads == 2);
}

TEST_CASE("a slow consumer gets intact batches and memory stays flat") {
  const Inference job{2};
  const auto loader = job.loader();
  const auto reserved = [] {
    return std::pair{cuda::memory_reserved(1), sim::census().pinned_bytes};
  };
  for (int epoch = 0; epoch < 2; ++epoch) REQUIRE(job.pass(loader));

  const auto warm = reserved();
  for (int epoch = 0; epoch < 50; ++epoch) REQUIRE(job.pass(loader));
  CHECK(reserved().first == warm.first);
  CHECK(reserved().second <= std::max<std::int64_t>(warm.second, sizeof(float) * 5 * 16 * 12));
}

/// Makes a pass with `fault` injected, and checks what it leaves. Returns whether the fault fired.
bool survives(const Inference& job, const sim::Fault& fault) {
  const sim::Census before = sim::census();
  std::optional<sim::Injection> injection{std::in_place, fault};
  try {
    const bool is_right = job.pass(job.loader());
    cuda::empty_cache();
    REQUIRE(is_right);
  } catch (const DeviceError& failure) {
    check_contains(failure.what(), " failed: ");
  } catch (const OutOfMemory&) {
    REQUIRE(fault.error == cudaErrorMemoryAllocation);
  }
  if (!injection->fired()) return false;

  INFO("after failing " << injection->failed_call() << ", call " << fault.skip);
  injection.reset();
  REQUIRE(job.pass(job.loader()));
  cuda::empty_cache();
  REQUIRE(sim::census().device_bytes == before.device_bytes);
  REQUIRE(sim::census().pinned_bytes == before.pinned_bytes);
  REQUIRE(sim::census().streams == before.streams);
  return true;
}

TEST_CASE("failing any one CUDA call gives a typed error or the right answer and leaks nothing") {
  const Inference job{GENERATE(0, 1)};
  const int error = GENERATE(cudaErrorUnknown, cudaErrorMemoryAllocation);
  REQUIRE(job.pass(job.loader()));
  cuda::empty_cache();

  int skip = 0;
  while (survives(job, {.error = error, .skip = skip})) ++skip;
  CHECK(skip > 100);

  // A worker makes the number of calls vary, so counting alone might pass over one of these.
  for (const char* call : {"cudaMalloc", "cudaHostAlloc", "cudaMemcpyAsync", "cudaLaunchKernel",
                           "cudaEventRecord", "cudaStreamWaitEvent", "cudaFree", "cudaFreeHost"}) {
    INFO(call);
    CHECK(survives(job, {.call = call, .error = error}));
  }
  CHECK(survives(job, {.call = "cublasSgemmStridedBatched", .error = 13}));
}

}  // namespace devsel::test::pipeline_test
