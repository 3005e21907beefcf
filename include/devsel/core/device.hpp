#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <devsel/core/config.hpp>
#include <devsel/core/printable.hpp>

namespace devsel {

enum class DeviceType : std::uint8_t { cpu, cuda, meta };

namespace detail {

/// Converts what a user typed to the spelling that Device accepts: " GPU:1" becomes "cuda:1".
std::string normalize_device_name(std::string_view typed);

}  // namespace detail

/// Where a tensor lives: torch.device as a two-byte value. Constructing one does not start CUDA or
/// check that the device exists.
class alignas(2) Device : public detail::Printable {
 public:
  static constexpr int max_index = 127;

  /// The CPU.
  constexpr Device() = default;
  constexpr Device(DeviceType type) : type_{type} {}

  Device(DeviceType type, int index);

  /// Takes "cpu", "cuda", "cuda:N" or "meta", as strictly as torch.device does.
  Device(std::string_view text);

  /// Takes the type and the index separately, as in `Device{"cuda", 1}`.
  Device(std::string_view type, int index);

  Device(const std::string& text) : Device{std::string_view{text}} {}
  Device(const char* text) : Device{std::string_view{text == nullptr ? "" : text}} {}

  /// Write "cuda:0" or Device{DeviceType::cuda, 0}: a bare 0 would be read as a null string.
  template <std::integral Index>
  Device(Index) = delete;
  Device(std::nullptr_t) = delete;

  constexpr DeviceType type() const { return type_; }
  constexpr bool is_cpu() const { return type_ == DeviceType::cpu; }
  constexpr bool is_cuda() const { return type_ == DeviceType::cuda; }

  /// A meta tensor has a shape and no values, so making one costs nothing.
  constexpr bool is_meta() const { return type_ == DeviceType::meta; }

  /// Empty for plain "cuda", which means whichever GPU is current when it is used.
  constexpr std::optional<int> index() const {
    return index_ < 0 ? std::nullopt : std::optional<int>{index_};
  }

  std::string str() const;

  friend constexpr bool operator==(Device a, Device b) {
    return a.type_ == b.type_ && a.index_ == b.index_;
  }

 private:
  /// Returns the device that `text` names, or nothing if it is not spelt exactly right.
  static std::optional<Device> parse(std::string_view text);

  /// The device that a misspelt name most likely meant, for the "did you mean" in the error.
  static std::optional<Device> guess(std::string_view text);

  [[noreturn]] static void reject(std::string_view text);

  DeviceType type_ = DeviceType::cpu;
  std::int8_t index_ = -1;
};

}  // namespace devsel

template <>
struct std::hash<devsel::Device> {
  std::size_t operator()(devsel::Device device) const noexcept {
    const int slot = device.index().value_or(-1) + 1;
    return (static_cast<std::size_t>(slot) * 3) + static_cast<std::size_t>(device.type());
  }
};

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/core/device-inl.hpp>
#endif
