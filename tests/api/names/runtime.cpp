#include <devsel/runtime.hpp>
#include <devsel/version.hpp>

#include <ostream>
#include <stdexcept>
#include <unordered_set>

#include "use.hpp"

namespace names {

static_assert(DEVSEL_VERSION >= 100 && DEVSEL_VERSION / 10000 == DEVSEL_VERSION_MAJOR &&
              DEVSEL_VERSION / 100 % 100 == DEVSEL_VERSION_MINOR &&
              DEVSEL_VERSION % 100 == DEVSEL_VERSION_PATCH);

void errors(const ds::Error& error, const ds::data::SampleError& sample) {
  are<std::runtime_error>(error);
  are<ds::Error>(ds::DeviceError{""}, ds::ShapeError{""}, ds::OutOfMemory{""}, ds::FormatError{""},
                 ds::Error{""}, sample);
  are<std::int64_t>(sample.index());
}

void devices(ds::Device device, const std::string& text, std::ostream& stream) {
  are<ds::Device>("cuda:1", text, ds::DeviceType::cpu, ds::Device{}, ds::Device{"cuda", 1},
                  ds::Device{std::string_view{text}}, ds::Device{ds::DeviceType::cuda, 1},
                  ds::select_device(), ds::select_device(text), ds::get_default_device());
  are<ds::DeviceType>(device.type());
  are<std::optional<int>>(device.index());
  are<bool>(device.is_cpu(), device.is_cuda(), device == ds::Device{});
  are<std::string_view>(device.str(), fmt::format("{:>8}", device),
                        ds::get_float32_matmul_precision());
  are<int>(ds::Device::max_index, ds::get_num_threads());
  stream << device << ds::cuda::status() << ds::cuda::status().reason;

  const std::unordered_set<ds::Device> hashed{device};
  const ds::DefaultDevice by_default{device};
  const ds::DeviceGuard by_device{device}, by_index{1};
  ds::set_default_device(device);
  ds::set_num_threads(2);
  ds::set_float32_matmul_precision("high");

  ds::set_placement_callback(ds::PlacementCallback{[](const ds::Placement& placement) {
    are<std::string_view>(placement.op, placement.str());
    are<std::optional<ds::Device>>(placement.device, placement.source);
    are<ds::Shape>(placement.shape);
    are<std::size_t>(placement.bytes);
  }});

  const std::optional<ds::Launcher> launcher = ds::launcher();
  are<int>(launcher->rank, launcher->world_size, launcher->local_rank);
  are<std::string_view>(launcher->name, launcher->str());
}

/// With no argument, an index or a device.
void one_gpu(auto... gpu) {
  namespace cuda = ds::cuda;
  are<std::size_t>(cuda::memory_allocated(gpu...), cuda::max_memory_allocated(gpu...),
                   cuda::memory_reserved(gpu...), cuda::max_memory_reserved(gpu...));
  are<std::string>(cuda::get_device_name(gpu...), cuda::memory_summary(gpu...));
  are<std::optional<int>>(cuda::utilization(gpu...));
  cuda::reset_peak_memory_stats(gpu...);
  cuda::synchronize(gpu...);

  const cuda::MemoryInfo memory = cuda::mem_get_info(gpu...);
  const cuda::DeviceProperties properties = cuda::get_device_properties(gpu...);
  are<std::size_t>(memory.free, memory.total, properties.total_memory);
  are<int>(properties.major, properties.minor, properties.multi_processor_count);
  are<std::string>(properties.name, properties.pci_bus_id);
}

void gpus(ds::Device device) {
  namespace cuda = ds::cuda;
  one_gpu();
  one_gpu(1);
  one_gpu(device);
  cuda::set_device(1);
  cuda::set_device(device);
  cuda::empty_cache();

  const cuda::Status status = cuda::status();
  const cuda::Version version = cuda::driver_version();
  are<cuda::Version>(cuda::runtime_version());
  are<bool>(cuda::is_available(), status.usable, static_cast<bool>(version));
  are<int>(cuda::device_count(), cuda::current_device(), version.major, version.minor);
  are<std::string_view>(status.message, status.cublas_path, status.str(), version.str(),
                        to_string(status.reason));

  using enum cuda::Reason;
  are<cuda::Reason>(none, disabled, built_without_cuda, no_driver, old_driver, stub_library,
                    no_device, hidden, no_such_device, driver_mismatch, unsupported_compat,
                    system_not_ready, initialization_failed, forked, no_uvm, out_of_memory, busy,
                    no_kernel_image, ptx_too_new, other);
}

void streams(ds::Device device) {
  ds::Stream stream{device};
  const ds::StreamGuard guard{stream};
  ds::Event event, end = stream.record_event();

  are<ds::Stream>(ds::default_stream(device), ds::current_stream(device), guard.stream());
  are<std::optional<ds::Device>>(stream.device(), event.device());
  are<CUstream_st*>(stream.native_handle());
  are<bool>(stream.query(), event.query(), stream == guard.stream());
  are<double>(event.elapsed_time(end));
  stream.wait_stream(guard.stream());
  stream.wait_event(event);
  stream.synchronize();
  event.record();
  event.record(stream);
  event.wait(stream);
  event.synchronize();
}

}  // namespace names
