// Kernel launches, and questions about kernels.

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "cudart/call.hpp"
#include "cudart/handles.hpp"
#include "cudart/kernel_names.hpp"
#include "cudart/limits.hpp"
#include "cudart/registry.hpp"
#include "interpreter/launch.hpp"
#include "machine/diagnosis.hpp"

using namespace devsel::sim;

namespace {

constexpr std::string_view launch_call = "cudaLaunchKernel";

// What `<<<...>>>` has said. A stack, because a kernel's arguments may themselves launch kernels.
struct Configurations {
  std::array<cudaLaunchConfig_t, 16> stack;
  std::size_t depth = 0;
};

thread_local Configurations configurations;

std::size_t max_threads(const Program& program) {
  return program.max_threads != 0 ? program.max_threads : limits::threads_per_block;
}

std::size_t max_dynamic_shared_bytes(Kernel& kernel, int device) {
  const auto chosen = kernel.dynamic_shared_limits.find(device);
  if (chosen != kernel.dynamic_shared_limits.end()) return chosen->second;
  return limits::shared_bytes - kernel.program(device).static_shared_bytes;
}

Dimensions checked(dim3 size, const int (&limit)[3]) {
  const Dimensions dimensions = {size.x, size.y, size.z};
  for (std::size_t axis = 0; axis < dimensions.size(); ++axis) {
    require(dimensions[axis] > 0 && std::cmp_less_equal(dimensions[axis], limit[axis]),
            cudaErrorInvalidConfiguration);
  }
  return dimensions;
}

std::vector<std::byte> pack_parameters(const Program& program, void** arguments) {
  std::vector<std::byte> packed(program.parameter_bytes);
  for (const ParameterSlot& slot : program.parameters) {
    std::memcpy(packed.data() + slot.offset, *arguments++, slot.size);
  }
  return packed;
}

void run_kernel(const Launch& launch, const Operation& operation) {
  try {
    run_grid(launch, operation);
  } catch (const KernelAbort& abort) {
    device_at(operation.device).sticky_error =
        abort.is_assertion ? cudaErrorAssert : cudaErrorLaunchFailure;
  }
}

void enqueue_kernel(const void* function, dim3 grid, dim3 block, void** arguments,
                    std::size_t shared_bytes, cudaStream_t handle) {
  const int device = use_device();
  Stream& stream = resolve(handle);
  require(stream.id.device == device, cudaErrorInvalidResourceHandle);

  Kernel& kernel = registry().kernel(function);
  const Program& program = kernel.program(device);
  Launch launch = {&program, checked(grid, limits::grid_size), checked(block, limits::block_size),
                   shared_bytes, pack_parameters(program, arguments)};
  require(volume(launch.block_size) <= max_threads(program), cudaErrorInvalidConfiguration);
  require(shared_bytes <= max_dynamic_shared_bytes(kernel, device), cudaErrorInvalidConfiguration);

  if (kernel.label.empty()) {
    kernel.label = "kernel " + demangle(kernel.symbol);
    log_kernel("launched.txt", kernel.symbol);
  }
  ++machine().counters.launches;
  machine().counters.kernel_streams.insert(stream.id);

  scheduler().enqueue(
      stream, kernel.label.c_str(),
      [launch = std::move(launch)](const Operation& operation) { run_kernel(launch, operation); });
}

int resident_blocks(const void* function, int threads, std::size_t dynamic_shared_bytes) {
  require(threads > 0);
  const Program& program = registry().kernel(function).program(use_device());
  if (std::cmp_greater(threads, max_threads(program))) return 0;

  const std::size_t shared =
      std::max<std::size_t>(program.static_shared_bytes + dynamic_shared_bytes, 1);
  return std::min({limits::blocks_per_multiprocessor, limits::threads_per_multiprocessor / threads,
                   static_cast<int>(limits::shared_bytes_opt_in / shared)});
}

}  // namespace

extern "C" {

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, std::size_t shared_bytes,
                                     cudaStream_t stream) {
  configurations.stack.at(configurations.depth++) = {grid, block, shared_bytes, stream, nullptr, 0};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, std::size_t* shared_bytes,
                                       void* stream) {
  if (configurations.depth == 0) return cudaErrorMissingConfiguration;

  const cudaLaunchConfig_t& configuration = configurations.stack[--configurations.depth];
  *grid = configuration.gridDim;
  *block = configuration.blockDim;
  *shared_bytes = configuration.dynamicSmemBytes;
  *static_cast<cudaStream_t*>(stream) = configuration.stream;
  return cudaSuccess;
}

// A kernel's handle is the address of its host function, so either will do for a launch.
cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* function) {
  *kernel = static_cast<cudaKernel_t>(const_cast<void*>(function));
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments,
                               std::size_t shared_bytes, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

}  // extern "C"

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                             std::size_t shared_bytes, cudaStream_t stream) {
  return api_call(launch_call,
                  [&] { enqueue_kernel(function, grid, block, arguments, shared_bytes, stream); });
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* function,
                                void** arguments) {
  return api_call(launch_call, [&] {
    require(config != nullptr);
    for (unsigned i = 0; i < config->numAttrs; ++i) {
      // These only allow the GPU more freedom than the simulator takes.
      const cudaLaunchAttributeID id = config->attrs[i].id;
      if (id == cudaLaunchAttributeIgnore || id == cudaLaunchAttributePriority) continue;
      if (id == cudaLaunchAttributeProgrammaticStreamSerialization) continue;
      diagnose("unsupported launch attribute ", static_cast<int>(id));
    }
    enqueue_kernel(function, config->gridDim, config->blockDim, arguments, config->dynamicSmemBytes,
                   config->stream);
  });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
  return api_call(__func__, [&] {
    const int device = use_device();
    Kernel& kernel = registry().kernel(function);
    const Program& program = kernel.program(device);

    output(attributes) = {};
    attributes->sharedSizeBytes = program.static_shared_bytes;
    attributes->localSizeBytes = program.local_bytes;
    attributes->maxThreadsPerBlock = static_cast<int>(max_threads(program));
    attributes->numRegs = limits::registers / limits::threads_per_multiprocessor;
    attributes->ptxVersion = kernel.fatbin->architecture();
    attributes->binaryVersion = machine().settings.compute_capability;
    attributes->maxDynamicSharedSizeBytes =
        static_cast<int>(max_dynamic_shared_bytes(kernel, device));
  });
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
  return api_call(__func__, [&] {
    const int device = use_device();
    Kernel& kernel = registry().kernel(function);
    if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) return;
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) {
      diagnose("unsupported function attribute ", static_cast<int>(attribute));
    }

    const auto bytes = static_cast<std::size_t>(value);
    require(bytes <= limits::shared_bytes_opt_in - kernel.program(device).static_shared_bytes);
    kernel.dynamic_shared_limits[device] = bytes;
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function,
                                                          int threads, std::size_t shared_bytes) {
  return api_call(__func__,
                  [&] { output(blocks) = resident_blocks(function, threads, shared_bytes); });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int* blocks, const void* function, int threads, std::size_t shared_bytes, unsigned /*flags*/) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared_bytes);
}
