#include <devsel/dlpack.hpp>

#include <cuda_runtime_api.h>
#include <cstdint>
#include <set>
#include <vector>

#include "simulator/control.hpp"
#include "support/device.hpp"

// The simulator runs queued work only when it must, and stops at any race between two streams. So
// each of these fails if a wait is missing.

namespace devsel::test::dlpack_test {

using Bytes = std::vector<std::uint8_t>;

constexpr std::int64_t count = 64;
const Device gpu = "cuda:1";

/// Another library, with a stream and a buffer of its own.
class Peer {
 public:
  Peer() {
    REQUIRE(cudaSetDevice(1) == cudaSuccess);
    REQUIRE(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
    REQUIRE(cudaMalloc(&buffer, count) == cudaSuccess);
    REQUIRE(cudaSetDevice(0) == cudaSuccess);
  }

  void fill(void* memory, int value) const {
    REQUIRE(cudaMemsetAsync(memory, value, count, stream) == cudaSuccess);
  }

  void copy_from(const void* memory) const {
    REQUIRE(cudaMemcpyAsync(buffer, memory, count, cudaMemcpyDeviceToDevice, stream) ==
            cudaSuccess);
  }

  Bytes contents() const {
    Bytes bytes(count);
    REQUIRE(cudaStreamSynchronize(stream) == cudaSuccess);
    REQUIRE(cudaMemcpy(bytes.data(), buffer, count, cudaMemcpyDeviceToHost) == cudaSuccess);
    return bytes;
  }

  /// Lends the buffer. The deleter recycles it at once, as a caching allocator would.
  DLManagedTensor* lend() {
    managed_.dl_tensor = {buffer, {kDLCUDA, 1}, 1, {kDLUInt, 8, 1}, &size_, nullptr, 0};
    managed_.manager_ctx = this;
    managed_.deleter = [](DLManagedTensor* self) {
      const auto& peer = *static_cast<Peer*>(self->manager_ctx);
      peer.fill(peer.buffer, 0);
    };
    return &managed_;
  }

  cudaStream_t stream = nullptr;
  void* buffer = nullptr;

 private:
  std::int64_t size_ = count;
  DLManagedTensor managed_{};
};

Tensor<std::uint8_t> filled(std::uint8_t value) { return full<std::uint8_t>({count}, value, gpu); }

Tensor<std::uint8_t> filled_on_a_side_stream(std::uint8_t value) {
  const StreamGuard guard{Stream{gpu}};
  return filled(value);
}

TEST_CASE("a DLPack consumer waits for our work and the host does not") {
  const Peer peer;
  const auto x = filled_on_a_side_stream(7);
  sim::reset_counters();

  auto* managed = to_dlpack(x, peer.stream);
  peer.copy_from(managed->dl_tensor.data);
  managed->deleter(managed);

  CHECK(sim::counters().host_waits == 0);
  CHECK(sim::counters().device_copies == 1);  // The peer's.
  CHECK(peer.contents() == Bytes(count, 7));
}

TEST_CASE("exported memory is not reused while its consumer's work is pending") {
  const Peer peer;
  auto* managed = to_dlpack(filled(7), peer.stream);
  peer.copy_from(managed->dl_tensor.data);
  managed->deleter(managed);

  CHECK(filled(9).to_vector() == Bytes(count, 9));
  CHECK(peer.contents() == Bytes(count, 7));
}

TEST_CASE("what a DLPack consumer wrote is seen on any stream once it lets go") {
  const Peer peer;
  const auto x = filled(7);
  auto* managed = to_dlpack(x, peer.stream);
  {
    const StreamGuard guard{Stream{gpu}};
    CHECK(x.to_vector() == Bytes(count, 7));
  }
  peer.fill(managed->dl_tensor.data, 8);
  managed->deleter(managed);

  const StreamGuard guard{Stream{gpu}};
  CHECK(x.to_vector() == Bytes(count, 8));
}

TEST_CASE("an export with no stream named is ready on the current one") {
  const auto x = filled_on_a_side_stream(7);
  auto* managed = to_dlpack(x);

  Bytes bytes(count);
  REQUIRE(cudaSetDevice(1) == cudaSuccess);
  REQUIRE(cudaMemcpy(bytes.data(), managed->dl_tensor.data, count, cudaMemcpyDeviceToHost) ==
          cudaSuccess);
  CHECK(bytes == Bytes(count, 7));
  managed->deleter(managed);
}

TEST_CASE("a pending download is finished before it is exported") {
  auto* managed = to_dlpack(filled(7).to("cpu", non_blocking));
  const auto* first = static_cast<const std::uint8_t*>(managed->dl_tensor.data);
  CHECK(Bytes(first, first + count) == Bytes(count, 7));
  managed->deleter(managed);
}

TEST_CASE("exported pinned memory is not reused while its consumer's upload is pending") {
  const Peer peer;
  auto* managed = to_dlpack(filled(7).to("cpu", non_blocking), peer.stream);
  REQUIRE(cudaMemcpyAsync(peer.buffer, managed->dl_tensor.data, count, cudaMemcpyHostToDevice,
                          peer.stream) == cudaSuccess);
  managed->deleter(managed);

  CHECK(filled(9).to("cpu", non_blocking).to_vector() == Bytes(count, 9));
  CHECK(peer.contents() == Bytes(count, 7));
}

TEST_CASE("an import of pinned memory waits for its producer's download") {
  const Peer peer;
  void* pinned = nullptr;
  REQUIRE(cudaHostAlloc(&pinned, count, cudaHostAllocPortable) == cudaSuccess);
  peer.fill(peer.buffer, 7);
  REQUIRE(cudaMemcpyAsync(pinned, peer.buffer, count, cudaMemcpyDeviceToHost, peer.stream) ==
          cudaSuccess);

  std::int64_t size = count;
  DLManagedTensor managed{};
  managed.dl_tensor = {pinned, {GENERATE(kDLCUDAHost, kDLCPU), 0}, 1, {kDLUInt, 8, 1}, &size, {},
                       0};
  CHECK(from_dlpack(&managed, peer.stream).as<std::uint8_t>().to_vector() == Bytes(count, 7));
}

TEST_CASE("an import of pinned memory waits on the GPU in use and starts no other") {
  const auto download = filled(7).to("cpu", non_blocking);
  std::int64_t size = count;
  DLManagedTensor managed{};
  managed.dl_tensor = {
      handle_of(download)->data(), {kDLCUDAHost, 0}, 1, {kDLUInt, 8, 1}, &size, {}, 0};

  CHECK(from_dlpack(&managed).as<std::uint8_t>().to_vector() == Bytes(count, 7));
  CHECK(sim::census().contexts == std::set{1});
}

TEST_CASE("ordinary host memory crosses with no CUDA call") {
  CHECK(from_dlpack(to_dlpack(ones({3}), nullptr), nullptr).numel() == 3);
  CHECK(sim::counters().api_calls == 0);
}

TEST_CASE("an import of pinned memory is refused if its stream cannot be waited for") {
  sim::configure(&sim::Settings::driver_version, 0);
  const auto pinned = [] {
    auto* managed = to_dlpack(ones({3}));
    managed->dl_tensor.device.device_type = kDLCUDAHost;
    return managed;
  };
  CHECK_ERROR(DeviceError, "synchronise that stream yourself", from_dlpack(pinned(), nullptr));
  CHECK(from_dlpack(pinned()).numel() == 3);
}

TEST_CASE("an import waits for its producer and is given back only when our work is done") {
  Peer peer;
  const Stream side{gpu};
  peer.fill(peer.buffer, 7);
  sim::reset_counters();

  AnyTensor x = from_dlpack(peer.lend(), peer.stream);
  CHECK(sim::counters().host_waits + sim::counters().device_copies == 0);

  const StreamGuard guard{side};
  const auto copy = x.as<std::uint8_t>().clone();
  x = {};
  CHECK(peer.contents() == Bytes(count, 0));
  CHECK(copy.to_vector() == Bytes(count, 7));
}

TEST_CASE("a DLPack exchange that CUDA fails leaves nothing behind") {
  Peer peer;
  const auto x = filled(7);
  peer.fill(peer.buffer, 7);
  const std::int64_t events = sim::census().events;
  {
    const sim::Injection fault{{.call = "cudaStreamWaitEvent", .times = sim::Fault::always}};
    CHECK_THROWS_AS(to_dlpack(x, peer.stream), DeviceError);
    CHECK_THROWS_AS(from_dlpack(peer.lend(), peer.stream), DeviceError);
  }
  CHECK(sim::census().events == events);
  CHECK(handle_of(x)->storage.use_count() == 1);
  CHECK(peer.contents() == Bytes(count, 0));
}

}  // namespace devsel::test::dlpack_test
