// Three ways to run code of your own on a tensor: a functor, a kernel and a Thrust algorithm.

#include <devsel/device.hpp>

#include <thrust/device_ptr.h>
#include <thrust/scan.h>
#include <thrust/system/cuda/execution_policy.h>
#include <cstdint>
#include <string>

#include "arguments.hpp"

namespace ds = devsel;

namespace {

struct Square {
  __host__ __device__ float operator()(float x) const { return x * x; }
};

__global__ void subtract_neighbours(const float* in, float* out, std::int64_t count) {
  const std::int64_t i = (std::int64_t{blockIdx.x} * blockDim.x) + threadIdx.x;
  if (i < count) out[i] = i == 0 ? in[0] : in[i] - in[i - 1];
}

// Work that is queued on the current stream, with pointers just obtained from data_ptr(), is
// ordered with devsel's own work. The guard is needed because CUDA launches on the current GPU,
// whichever GPU the pointers belong to.

/// `x` must be contiguous, on a GPU, and not empty.
ds::Tensor<float> differences(const ds::Tensor<float>& x) {
  const ds::DeviceGuard guard{x.device()};
  const cudaStream_t stream = ds::current_stream(x.device()).native_handle();
  const ds::Tensor<float> out = ds::empty_like(x);

  constexpr unsigned threads = 256;
  const auto blocks = static_cast<unsigned>((x.numel() + threads - 1) / threads);
  subtract_neighbours<<<blocks, threads, 0, stream>>>(x.data_ptr(), out.data_ptr(), x.numel());
  if (const cudaError_t error = cudaGetLastError(); error != cudaSuccess) {
    throw ds::DeviceError(cudaGetErrorString(error));
  }
  return out;
}

/// `x` must be contiguous, and on a GPU.
ds::Tensor<float> running_sums(const ds::Tensor<float>& x) {
  const ds::DeviceGuard guard{x.device()};
  const cudaStream_t stream = ds::current_stream(x.device()).native_handle();
  const ds::Tensor<float> out = ds::empty_like(x);

  const auto first = thrust::device_pointer_cast(x.data_ptr());
  thrust::inclusive_scan(thrust::cuda::par_nosync.on(stream), first, first + x.numel(),
                         thrust::device_pointer_cast(out.data_ptr()));
  return out;
}

void demonstrate(const std::string& request) {
  const ds::Device device = ds::select_device(request);
  fmt::print("Using device: {}\n", device);

  const ds::Tensor<float> squares = ds::map(ds::arange<float>(1, 7, device), Square{});
  fmt::print("Squares, by map:          {}\n", squares);

  if (device.is_cpu()) {
    const std::string why = request == "auto" ? ds::cuda::status().message : "None was asked for";
    fmt::print("The kernel and Thrust need a GPU. {}\n", why);
    return;
  }
  fmt::print("Differences, by a kernel: {}\n", differences(squares));
  fmt::print("Running sums, by Thrust:  {}\n", running_sums(squares));
}

}  // namespace

int main(int argc, char** argv) {
  std::string request = "auto";
  example::Arguments arguments{"Runs a functor, a CUDA kernel and a Thrust algorithm on a tensor."};
  arguments.device(request);
  return arguments.run(argc, argv, [&] { demonstrate(request); });
}
