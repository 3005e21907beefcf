#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include <devsel/backend/common/math.hpp>
#include <devsel/bench/agreement.hpp>
#include <devsel/bench/hardware.hpp>
#include <devsel/bench/report.hpp>
#include <devsel/bench/suite.hpp>
#include <devsel/bench/timing.hpp>
#include <devsel/bench/workload.hpp>
#include <devsel/ops/random/random.hpp>
#include <devsel/runtime/selection/cuda_devices.hpp>
#include <devsel/runtime/selection/gpu_registry.hpp>

namespace devsel {
namespace detail::bench {

/// The CPU, and each GPU that can run a kernel. DEVSEL_DEVICE or a launcher restricts the list, as
/// it restricts "auto".
inline std::vector<Device> available_devices() {
  const Device chosen = select_device();
  if (chosen.is_cpu()) return {chosen};
  if (assigned_gpu(cuda::device_count())) return {Device{}, chosen};

  std::vector<Device> devices{Device{}};
  for (int index = 0; index < cuda::device_count(); ++index) {
    if (gpus().probe(index).usable) devices.emplace_back(DeviceType::cuda, index);
  }
  return devices;
}

}  // namespace detail::bench

namespace bench {

DEVSEL_INLINE Suite::Suite(Options options) : sampling_{std::move(options.sampling)} {
  detail::bench::check_sampling(sampling_);
  if (options.devices.empty()) options.devices = detail::bench::available_devices();
  report_.hardware = hardware(std::move(options.devices));

  for (const Device device : devices()) {
    if (std::count(devices().begin(), devices().end(), device) > 1) {
      detail::fail<DeviceError>("bench: {} is listed twice", device);
    }
  }
}

DEVSEL_INLINE void Suite::check(const Case& what) const {
  if (what.size < 1) {
    detail::fail<Error>("bench: {} has size {}; expected at least 1", what.name, what.size);
  }
  if (detail::math::is_nan(what.tolerance) || what.tolerance < 0) {
    detail::fail<Error>("bench: {} has tolerance {}; expected at least 0", what.name,
                        what.tolerance);
  }

  // A series has one set of labels, so a case with different labels would be mislabelled.
  for (const Series& series : report_.series) {
    const bool is_alike = series.size_name == what.size_name && series.unit == what.unit &&
                          series.is_transfer == what.is_transfer;
    if (series.name != what.name || is_alike) continue;
    detail::fail<Error>(
        "bench: {} was measured before with another size_name, unit or is_transfer; keep those "
        "the same, or give this case another name",
        what.name);
  }
}

DEVSEL_INLINE Point Suite::compare(const Case& what,
                                   const detail::bench::Workload& workload) const {
  const Tensor<std::int64_t> random_state = get_rng_state();
  const Device baseline = devices().front();
  const AnyTensor expected = workload.result_on(baseline);

  Point point{what.size, what.work};
  for (const Device device : devices()) {
    Measurement& measurement = point.measurements.emplace_back(Measurement{device});
    if (device == baseline || !expected.defined()) continue;

    set_rng_state(random_state);
    measurement.difference = detail::bench::check_agreement(
        workload.result_on(device), expected, what.tolerance,
        fmt::format("bench: {} at {} {}: {} disagrees with {}", what.name, what.size_name,
                    what.size, device, baseline));
  }
  return point;
}

DEVSEL_INLINE void Suite::record(const Case& what, Point point) {
  std::vector<Point>& points = series_of(what).points;
  std::erase_if(points, [&](const Point& other) { return other.size == what.size; });

  const auto is_larger = [&](const Point& other) { return other.size > what.size; };
  points.insert(std::find_if(points.begin(), points.end(), is_larger), std::move(point));
}

DEVSEL_INLINE Series& Suite::series_of(const Case& what) {
  for (Series& series : report_.series) {
    if (series.name == what.name) return series;
  }
  return report_.series.emplace_back(
      Series{what.name, what.size_name, what.unit, what.is_transfer});
}

}  // namespace bench
}  // namespace devsel
