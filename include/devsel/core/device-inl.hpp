#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <devsel/core/device.hpp>
#include <devsel/core/environment.hpp>
#include <devsel/core/error.hpp>
#include <devsel/core/printable.hpp>

namespace devsel {
namespace detail {

DEVSEL_INLINE std::string normalize_device_name(std::string_view typed) {
  constexpr std::string_view spaces = " \t\r\n";
  const std::size_t first = typed.find_first_not_of(spaces);
  if (first == std::string_view::npos) return {};

  std::string text{typed.substr(first, typed.find_last_not_of(spaces) + 1 - first)};
  for (char& letter : text) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return text.starts_with("gpu") ? "cuda" + text.substr(3) : text;
}

}  // namespace detail

DEVSEL_INLINE Device::Device(DeviceType type, int index)
    : type_{type}, index_{static_cast<std::int8_t>(index)} {
  if (index < 0 || index > max_index) {
    throw DeviceError("device index " + std::to_string(index) + " is not between 0 and " +
                      std::to_string(max_index));
  }
}

DEVSEL_INLINE Device::Device(std::string_view text) {
  const std::optional<Device> parsed = parse(text);
  if (!parsed) reject(text);
  *this = *parsed;
}

DEVSEL_INLINE Device::Device(std::string_view type, int index)
    : Device{std::string{type} + ":" + std::to_string(index)} {}

DEVSEL_INLINE std::string Device::str() const {
  const std::string name = is_cuda() ? "cuda" : is_cpu() ? "cpu" : "meta";
  return index_ < 0 ? name : name + ":" + std::to_string(index_);
}

DEVSEL_INLINE std::optional<Device> Device::parse(std::string_view text) {
  if (text == "meta") return Device{DeviceType::meta};

  const std::size_t colon = text.find(':');
  const std::string_view name = text.substr(0, colon);
  if (name != "cpu" && name != "cuda") return std::nullopt;

  const DeviceType type = name == "cpu" ? DeviceType::cpu : DeviceType::cuda;
  if (colon == std::string_view::npos) return Device{type};

  const std::string_view digits = text.substr(colon + 1);
  const std::int64_t index = detail::parse_integer(digits).value_or(-1);
  if (index < 0 || index > max_index || std::to_string(index) != digits) return std::nullopt;
  return Device{type, static_cast<int>(index)};
}

DEVSEL_INLINE std::optional<Device> Device::guess(std::string_view text) {
  const std::string normalized = detail::normalize_device_name(text);
  if (const auto device = parse(normalized)) return device;

  std::string_view number = normalized;
  if (number.starts_with("cuda")) number.remove_prefix(4);
  const std::size_t start = number.find_first_not_of(": +");
  if (start == std::string_view::npos) return parse(std::string_view{normalized}.substr(0, 4));

  const auto index = detail::parse_integer(number.substr(start));
  return index ? parse("cuda:" + std::to_string(*index)) : std::nullopt;
}

DEVSEL_COLD DEVSEL_INLINE void Device::reject(std::string_view text) {
  std::string message = "invalid device \"" + std::string{text} +
                        R"(": expected "cpu", "cuda" or "cuda:N" with N from 0 to )" +
                        std::to_string(max_index);
  if (const auto meant = guess(text)) message += "; did you mean \"" + meant->str() + "\"?";
  if (detail::normalize_device_name(text) == "auto")
    message += "; for \"auto\", call select_device()";
  throw DeviceError(message);
}

}  // namespace devsel
