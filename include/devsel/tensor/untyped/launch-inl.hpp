#pragma once

#include <devsel/backend/cpu/simd/subnormals.hpp>
#include <devsel/core/fault.hpp>
#include <devsel/core/format.hpp>
#include <devsel/runtime/cuda_entry.hpp>
#include <devsel/runtime/placement.hpp>
#include <devsel/runtime/streams/fault_log.hpp>
#include <devsel/runtime/streams/stream.hpp>
#include <devsel/tensor/untyped/launch.hpp>
#include <devsel/tensor/untyped/state.hpp>

namespace devsel::detail {

/// Records the queued work as pending on each operand, even if an op of several CUDA launches fails
/// part way.
struct Launch::QueuedWork {
  Launch& launch;

  ~QueuedWork() {
    const Ticket ticket = launch.stream_->advance();
    for (const Operand& operand : launch.operands_) {
      operand.pending->record_use(*launch.stream_, ticket, operand.access);
    }
  }
};

DEVSEL_NOINLINE DEVSEL_INLINE Launch::Launch(const char* op, Device device)
    : op_{op}, device_{device} {
  if (tracer != nullptr) tracer->begin(this);
  if (!device.is_cuda()) return;
  gpu_ = &gpu_of(device);
  stream_ = &current_timeline(*gpu_);
}

DEVSEL_INLINE FaultReporter Launch::faults() {
  const FaultReporter reporter =
      gpu_ == nullptr
          ? FaultReporter{&host_fault_, op_}
          : FaultReporter{FaultLog::instance().record_for(*stream_), op_, stream_->next_ticket()};
  return tracer != nullptr ? tracer->add_faults(this, reporter) : reporter;
}

DEVSEL_NOINLINE DEVSEL_INLINE void* Launch::prepare(const TensorState& tensor, Access access,
                                                    std::size_t offset) {
  check_same_device(op_, device_, tensor.device());
  if (access == Access::write) check_not_read_only(op_, tensor);
  if (tensor.storage->pending() != nullptr) order(*tensor.storage, access);
  if (tracer != nullptr && tensor.layout.numel() > 0)
    return tracer->add_operand(this, tensor, offset, access);
  if (tracer == nullptr && tensor.storage->trace_mark != TraceMark::none)
    tensor.storage->bypass_trace();
  return tensor.data() == nullptr ? nullptr : tensor.data() + offset;
}

DEVSEL_INLINE void Launch::order(const Storage& storage, Access access) {
  if (gpu_ == nullptr) return storage.wait_for_host(access);
  storage.pending()->order(*stream_, access);
  operands_.push_back({storage.pending(), access});
}

DEVSEL_NOINLINE DEVSEL_INLINE void Launch::run_erased(const ErasedKernel& kernel) {
  const auto run = [&](const CudaTarget* target) {
    tracer != nullptr ? tracer->run(this, op_, kernel, target) : kernel.run(kernel, target);
  };

  const auto report = [&](Providers providers) {
    PlacementLog& log = PlacementLog::instance();
    if (log.is_enabled())
      log.write({{}, op_, device_, {}, result_->shape(), result_->nbytes(), providers.str()});
  };
  if (result_->layout.numel() == 0 || device_.is_meta()) return report({});

  if (gpu_ == nullptr) {
    report({});
    const cpu::SubnormalScope exact{cpu::Subnormals::keep};
    run(nullptr);
    if (host_fault_.kind != 0) throw_fault(host_fault_, device_);
  } else if (kernel.on_cuda == nullptr) {
    fail<DeviceError>(
        "{}: its CUDA kernel is not in this program; link every part that uses devsel with its "
        "CMake target, or include <devsel/device.hpp> in the file that nvcc compiles",
        op_);
  } else {
    Providers providers;
    {
      const QueuedWork queued{*this};
      const CudaTarget target{*gpu_, *stream_, &providers};
      run(&target);
    }
    report(providers);
  }
}

}  // namespace devsel::detail
