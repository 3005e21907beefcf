#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <devsel/bench/agreement.hpp>
#include <devsel/bench/hardware.hpp>
#include <devsel/bench/report.hpp>
#include <devsel/bench/timing.hpp>
#include <devsel/bench/workload.hpp>
#include <devsel/runtime/cuda_devices.hpp>
#include <devsel/tensor/random.hpp>

namespace devsel::detail::bench {

/// The CPU, and each GPU that can run a kernel. DEVSEL_DEVICE or a launcher narrows that, as for
/// "auto".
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

}  // namespace devsel::detail::bench

namespace devsel::bench {

/// What is being measured. Cases of one name make up a series.
struct Case {
  std::string name{};
  std::int64_t size = 1;
  std::string size_name = "size";

  /// How many of `unit`, such as "FLOP" or "B", one call gets through. It gives the rate.
  double work = 0;
  std::string unit{};

  /// How far float results may differ between devices, as a fraction of the largest magnitude.
  double tolerance = 1e-4;

  /// Whether the function is itself a transfer. It is then timed once, and given no speed-up.
  bool is_transfer = false;
};

struct Options {
  /// The first is the one that the others are compared with. If empty, the CPU and each usable GPU.
  std::vector<Device> devices{};
  Sampling sampling{};
};

/// Measures functions on several devices, and gathers the results in a Report.
class Suite {
 public:
  explicit Suite(Options options = {}) : sampling_{std::move(options.sampling)} {
    detail::bench::check_sampling(sampling_);
    if (options.devices.empty()) options.devices = detail::bench::available_devices();
    report_.hardware = hardware(std::move(options.devices));

    for (const Device device : devices()) {
      if (std::count(devices().begin(), devices().end(), device) > 1) {
        detail::fail<DeviceError>("bench: {} is listed twice", device);
      }
    }
  }

  const std::vector<Device>& devices() const { return report_.hardware.devices; }
  const Report& report() const { return report_; }

  /// Times `function(device, inputs...)` on each device, with copies of the inputs moved there. It
  /// may return a tensor or a number: if the devices disagree on that, this throws, and records
  /// nothing.
  template <class Function, Element... T>
  void measure(const Case& what, Function function, const Tensor<T>&... inputs) {
    check(what);
    const detail::bench::Workload workload{function, inputs...};
    Point point = compare(what, workload);

    for (Measurement& measurement : point.measurements) {
      const Device device = measurement.device;
      measurement.timing = workload.time_on(device, sampling_);
      if (device.is_cuda() && workload.has_inputs() && !what.is_transfer) {
        measurement.with_transfers = workload.time_with_transfers(device, sampling_);
      }
    }
    record(what, std::move(point));
  }

 private:
  void check(const Case& what) const {
    if (what.size < 1) {
      detail::fail<Error>("bench: {} has size {}; expected at least 1", what.name, what.size);
    }
    if (std::isnan(what.tolerance) || what.tolerance < 0) {
      detail::fail<Error>("bench: {} has tolerance {}; expected at least 0", what.name,
                          what.tolerance);
    }

    // A series has one set of labels, so a case with others would be reported under wrong ones.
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

  /// Runs the workload once on each device, with the same random numbers.
  Point compare(const Case& what, const detail::bench::Workload& workload) const {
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

  /// A size that is measured again replaces its earlier figures.
  void record(const Case& what, Point point) {
    std::vector<Point>& points = series_of(what).points;
    std::erase_if(points, [&](const Point& other) { return other.size == what.size; });

    const auto is_larger = [&](const Point& other) { return other.size > what.size; };
    points.insert(std::find_if(points.begin(), points.end(), is_larger), std::move(point));
  }

  Series& series_of(const Case& what) {
    for (Series& series : report_.series) {
      if (series.name == what.name) return series;
    }
    return report_.series.emplace_back(
        Series{what.name, what.size_name, what.unit, what.is_transfer});
  }

  Sampling sampling_;
  Report report_;
};

}  // namespace devsel::bench
