#pragma once

#include <optional>
#include <string>

#include <devsel/bench/output/json.hpp>
#include <devsel/bench/output/json_writer.hpp>
#include <devsel/bench/output/wording.hpp>
#include <devsel/bench/report.hpp>

namespace devsel {
namespace detail::bench {

inline Json json_of(cuda::Version version) { return version ? Json{version.str()} : Json{}; }

inline Json json_of(const cuda::DeviceProperties& gpu) {
  return Json::object({{"name", gpu.name},
                       {"compute_capability", fmt::format("{}.{}", gpu.major, gpu.minor)},
                       {"total_memory", gpu.total_memory},
                       {"multi_processor_count", gpu.multi_processor_count},
                       {"pci_bus_id", gpu.pci_bus_id}});
}

inline Json json_of(const std::optional<Launcher>& launcher) {
  if (!launcher) return {};
  return Json::object({{"name", std::string{launcher->name}},
                       {"rank", launcher->rank},
                       {"world_size", launcher->world_size},
                       {"local_rank", launcher->local_rank}});
}

inline Json json_of(const Hardware& hardware) {
  const Json cpu =
      Json::object({{"model", hardware.cpu}, {"isa", hardware.isa}, {"threads", hardware.threads}});
  const auto path_or_null = [](const std::string& path) {
    return path.empty() ? Json{} : Json{path};
  };
  const Json cuda = Json::object({{"driver_version", json_of(hardware.driver_version)},
                                  {"runtime_version", json_of(hardware.runtime_version)},
                                  {"cublas", path_or_null(hardware.cublas_path)},
                                  {"cudnn", path_or_null(hardware.cudnn_path)},
                                  {"reason", std::string{to_string(hardware.reason)}}});

  return Json::object({
      {"devices", Json::array(hardware.devices, [](Device device) { return device.str(); })},
      {"cpu", cpu},
      {"gpus", Json::array(hardware.gpus, [](const auto& gpu) { return json_of(gpu); })},
      {"cuda", cuda},
      {"launcher", json_of(hardware.launcher)},
      {"notes", Json::array(hardware.notes, [](const std::string& note) { return note; })},
  });
}

inline Json json_of(const std::optional<Timing>& timing) {
  if (!timing) return {};
  return Json::object(
      {{"median", timing->median}, {"spread", timing->spread}, {"samples", timing->samples}});
}

inline Json json_of(const Series& series, const Point& point, const Measurement& measurement) {
  const auto speedup = [&](Transfers transfers) {
    return speedup_of(series, point, measurement.device, transfers);
  };

  return Json::object({{"device", measurement.device.str()},
                       {"seconds", json_of(measurement.timing)},
                       {"seconds_with_transfers", json_of(measurement.with_transfers)},
                       {"rate", rate_of(point, measurement)},
                       {"speedup", speedup(Transfers::excluded)},
                       {"speedup_with_transfers", speedup(Transfers::included)},
                       {"difference", measurement.difference}});
}

inline Json json_of(const Series& series, const Point& point) {
  const auto measurement = [&](const Measurement& each) { return json_of(series, point, each); };
  return Json::object({{"size", point.size},
                       {"work", point.work},
                       {"measurements", Json::array(point.measurements, measurement)}});
}

inline Json json_of(const Series& series, const Hardware& hardware) {
  const auto point = [&](const Point& each) { return json_of(series, each); };
  const auto crossover = [&](Device device) {
    return Json::object({{"device", device.str()},
                         {"size", series.crossover(device, Transfers::excluded)},
                         {"size_with_transfers", series.crossover(device, Transfers::included)}});
  };

  return Json::object({{"name", series.name},
                       {"size_name", series.size_name},
                       {"unit", series.unit},
                       {"crossovers", Json::array(compared_devices(series, hardware), crossover)},
                       {"points", Json::array(series.points, point)}});
}

}  // namespace detail::bench

namespace bench {

DEVSEL_INLINE std::string to_json(const Hardware& hardware) {
  return detail::bench::json_of(hardware).str();
}

DEVSEL_INLINE std::string to_json(const Report& report) {
  using detail::bench::Json;
  using detail::bench::json_of;

  const auto series = [&](const Series& each) { return json_of(each, report.hardware); };
  const Json json = Json::object(
      {{"hardware", json_of(report.hardware)}, {"series", Json::array(report.series, series)}});
  return json.str();
}

}  // namespace bench
}  // namespace devsel
