#pragma once

#include <xgboost/c_api.h>
#include <string>
#include <string_view>

#include <devsel/io/common/text.hpp>
#include <devsel/runtime/selection/cuda_devices.hpp>
#include <devsel/runtime/selection/selection.hpp>

namespace devsel {
namespace detail::trees {

inline constexpr const char* lacks_cuda =
    "XGBoost was built without CUDA; link a build that has it, or use the CPU";

inline std::string_view last_error() {
  const std::string_view message = XGBGetLastError();
  return message.substr(0, message.find("\nStack trace"));
}

inline void check(const char* op, int status) {
  if (status != 0) fail<Error>("{}: {}", op, last_error());
}

}  // namespace detail::trees

namespace xgboost {

/// Whether the XGBoost library that is linked was built with CUDA.
inline bool has_cuda() {
  const char* json = nullptr;
  detail::trees::check("xgboost::has_cuda", XGBuildInfo(&json));
  return detail::io::contains(json, R"("USE_CUDA":true)");
}

/// Why "auto" gives the CPU, or which GPU it gives.
inline std::string status() {
  const cuda::Status ours = cuda::status();
  return ours.usable && !has_cuda() ? detail::trees::lacks_cuda : ours.message;
}

/// Like devsel's own, but "auto" also falls back to the CPU if XGBoost has no CUDA.
inline Device select_device(std::string_view request = "auto") {
  const Device device = devsel::select_device(request);
  if (device.is_cpu() || has_cuda()) return device;

  if (detail::normalize_device_name(request) != "auto" || detail::environment_demands_gpu())
    throw DeviceError(detail::trees::lacks_cuda);
  return DeviceType::cpu;
}

}  // namespace xgboost
}  // namespace devsel
