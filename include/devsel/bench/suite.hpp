#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <devsel/bench/report.hpp>
#include <devsel/bench/workload.hpp>

namespace devsel::bench {

/// Describes what is being measured. Cases with the same name form a series.
struct Case {
  std::string name{};
  std::int64_t size = 1;
  std::string size_name = "size";

  /// The work that one call does, in `unit`, such as "FLOP" or "B". The rate is computed from it.
  double work = 0;
  std::string unit{};

  /// How far float results may differ between devices, as a fraction of the largest magnitude.
  double tolerance = 1e-4;

  /// Whether the function is itself a transfer. It is then timed once, and given no speed-up.
  bool is_transfer = false;
};

struct Options {
  /// The other devices are compared with the first. Empty means the CPU and each usable GPU.
  std::vector<Device> devices{};
  Sampling sampling{};
};

/// Measures functions on several devices, and gathers the results in a Report.
class Suite {
 public:
  explicit Suite(Options options = {});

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
  void check(const Case& what) const;

  /// Runs the workload once on each device, with the same random numbers.
  Point compare(const Case& what, const detail::bench::Workload& workload) const;

  /// A size that is measured again replaces its earlier figures.
  void record(const Case& what, Point point);

  Series& series_of(const Case& what);

  Sampling sampling_;
  Report report_;
};

}  // namespace devsel::bench

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/bench/suite-inl.hpp>
#endif
