// Classic CUDA bugs. Each differs from its repaired twin only where it tests `buggy`.

#include <algorithm>

#include "tests/device/kernels.hpp"
#include "tests/resources.hpp"
#include "tests/scenarios/scenario.hpp"

namespace devsel::sim::test {
namespace {

constexpr int count = 64;
constexpr std::size_t bytes = count * sizeof(int);

Shape on(cudaStream_t stream = nullptr) { return {1, 2 * count, stream}; }

std::vector<int> all(int value) {
  std::vector<int> values(count, value);
  return values;
}

bool missing_stream_wait(bool buggy) {
  const DeviceArray<int> data(all(0));
  const TestStream producer;
  const TestStream consumer;
  launch(fill, on(producer), data, count, 1);
  if (!buggy) order_after(consumer, producer);
  launch(add_one, on(consumer), data, data, count);
  return data.download() == all(2);
}

bool null_stream_upload(bool buggy) {
  const DeviceArray<int> data(all(0));
  const TestStream stream(buggy ? cudaStreamNonBlocking : cudaStreamDefault);
  check(cudaMemcpy(data, all(1).data(), bytes, cudaMemcpyHostToDevice));
  launch(add_one, on(stream), data, data, count);
  return data.download() == all(2);
}

bool pinned_source_rewritten(bool buggy) {
  const DeviceArray<int> data(count);
  const PinnedArray<int> source(count);
  std::fill_n(source.get(), count, 1);
  check(cudaMemcpyAsync(data, source, bytes, cudaMemcpyHostToDevice));
  if (!buggy) check(cudaStreamSynchronize(nullptr));
  source.get()[5] = 2;
  return data.download() == all(1);
}

bool pinned_source_freed(bool buggy) {
  const DeviceArray<int> data(count);
  {
    const PinnedArray<int> source(count);
    std::fill_n(source.get(), count, 1);
    check(cudaMemcpyAsync(data, source, bytes, cudaMemcpyHostToDevice));
    if (!buggy) check(cudaStreamSynchronize(nullptr));
  }
  return data.download() == all(1);
}

// The reader happens to run first, so the answer is right and only the clocks can tell.
bool block_reused_across_streams(bool buggy) {
  const DeviceArray<int> block(all(1));
  const DeviceArray<int> result(count);
  const TestStream old_owner;
  const TestStream new_owner;
  launch(add_one, on(old_owner), block, result, count);
  if (!buggy) order_after(new_owner, old_owner);
  launch(fill, on(new_owner), block, count, 9);
  return result.download() == all(2);
}

bool download_read_early(bool buggy) {
  const DeviceArray<int> data(all(1));
  const PinnedArray<int> destination(count);
  check(cudaMemcpyAsync(destination, data, bytes, cudaMemcpyDeviceToHost));
  if (!buggy) check(cudaStreamSynchronize(nullptr));
  const int first = *destination.get();
  check(cudaDeviceSynchronize());
  return first == 1;
}

bool host_dereference(bool buggy) {
  const DeviceArray<int> data(all(1));
  return (buggy ? *data.get() : data.download().front()) == 1;
}

bool host_pointer_in_kernel(bool buggy) {
  const std::vector<int> host = all(1);
  const DeviceArray<int> data(host);
  launch(add_one, on(), buggy ? host.data() : data.get(), data, count);
  return data.download() == all(2);
}

bool foreign_pointer_in_kernel(bool buggy) {
  check(cudaSetDevice(1));
  const DeviceArray<int> remote(all(1));
  check(cudaSetDevice(0));
  const DeviceArray<int> local(count);
  if (!buggy) check(cudaDeviceEnablePeerAccess(1, 0));
  launch(add_one, on(), remote, local, count);
  return local.download() == all(2);
}

bool wrong_current_device(bool buggy) {
  check(cudaSetDevice(1));
  const DeviceArray<int> data(count);
  const TestStream stream;
  if (buggy) check(cudaSetDevice(0));
  launch(fill, on(stream), data, count, 1);
  return data.download() == all(1);
}

bool out_of_bounds(bool buggy) {
  const DeviceArray<int> data(count);
  launch(fill, on(), data, buggy ? count + 1 : count, 1);
  return data.download() == all(1);
}

bool use_after_free(bool buggy) {
  const DeviceArray<int> result(count);
  const DeviceArray<int> data(all(1));
  if (buggy) check(cudaFree(data));
  launch(add_one, on(), data, result, count);
  return result.download() == all(2);
}

bool uninitialised_read(bool buggy) {
  const DeviceArray<int> data(count);
  const DeviceArray<int> copy(count);
  launch(fill, on(), data, buggy ? count - 1 : count, 1);
  check(cudaMemcpy(copy, data, bytes, cudaMemcpyDeviceToDevice));
  launch(add_one, on(), copy, copy, count);
  return copy.download() == all(2);
}

bool misaligned_vector_load(bool buggy) {
  const DeviceArray<int> data(all(1));
  const DeviceArray<int> result(4);
  launch(copy_four, {}, data.get() + (buggy ? 1 : 4), result);
  return result.download().back() == 1;
}

bool missing_syncthreads(bool buggy) {
  const DeviceArray<int> data(ascending(count));
  launch(reverse_64, {1, count}, data, buggy);
  return data.download().front() == count - 1;
}

bool missing_syncwarp(bool buggy) {
  const DeviceArray<int> data(ascending(count));
  launch(rotate_warp, {1, 32}, data, buggy);
  return data.download().front() == 1;
}

bool wrong_shuffle_mask(bool buggy) {
  const DeviceArray<int> data(all(1));
  launch(sum_half_warp, {1, 32}, data, buggy);
  return data.download().front() == 16;
}

bool empty_grid(bool buggy) {
  const DeviceArray<int> data(all(1));
  launch(fill, {buggy ? 0U : 1U, count}, data, 0, 2);
  return data.download() == all(1);
}

}  // namespace

Scenarios planted_bugs() {
  return {
      {"missing_stream_wait", missing_stream_wait},
      {"null_stream_upload", null_stream_upload},
      {"pinned_source_rewritten", pinned_source_rewritten},
      {"pinned_source_freed", pinned_source_freed},
      {"block_reused_across_streams", block_reused_across_streams},
      {"download_read_early", download_read_early},
      {"host_dereference", host_dereference},
      {"host_pointer_in_kernel", host_pointer_in_kernel},
      {"foreign_pointer_in_kernel", foreign_pointer_in_kernel},
      {"wrong_current_device", wrong_current_device},
      {"out_of_bounds", out_of_bounds},
      {"use_after_free", use_after_free},
      {"uninitialised_read", uninitialised_read},
      {"misaligned_vector_load", misaligned_vector_load},
      {"missing_syncthreads", missing_syncthreads},
      {"missing_syncwarp", missing_syncwarp},
      {"wrong_shuffle_mask", wrong_shuffle_mask},
      {"empty_grid", empty_grid},
  };
}

}  // namespace devsel::sim::test
