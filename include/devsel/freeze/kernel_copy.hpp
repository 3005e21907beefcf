#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include <devsel/tensor/untyped/launch.hpp>

namespace devsel::detail::freezing {

/// Memory whose addresses are to change.
struct Move {
  std::uintptr_t from;
  std::size_t bytes;
  std::uintptr_t to;
};

/// A kernel that owns its struct. A struct is plain data, and each pointer in it is into one of its
/// launch's operands. So its pointers are the words that lie within those, and can be changed with
/// no knowledge of its type.
class KernelCopy {
 public:
  explicit KernelCopy(const ErasedKernel& kernel)
      : kernel_{kernel},
        bytes_(static_cast<const std::byte*>(kernel.arguments),
               static_cast<const std::byte*>(kernel.arguments) + kernel.size) {}

  template <class Kernel>
  static KernelCopy of(const Kernel& kernel) {
    return KernelCopy{erased(kernel, cuda_launcher<Kernel>())};
  }

  const ErasedKernel& erased_form() const { return kernel_; }

  /// The struct, if it is a Kernel.
  template <class Kernel>
  const Kernel* as() const {
    return kernel_.type == kernel_type<Kernel>() ? &at<Kernel>(0) : nullptr;
  }

  template <class Part>
  const Part& at(std::size_t position) const {
    return *reinterpret_cast<const Part*>(bytes_.data() + position);
  }

  /// The positions of the words from `first` to just before `first + bytes`.
  std::vector<std::size_t> find(std::uintptr_t first, std::size_t bytes) const {
    std::vector<std::size_t> positions;
    for (std::size_t i = 0; i + word <= bytes_.size(); i += word) {
      if (word_at(i) - first < bytes) positions.push_back(i);
    }
    return positions;
  }

  void relocate(std::span<const Move> moves) {
    for (std::size_t i = 0; i + word <= bytes_.size(); i += word) {
      const std::uintptr_t old = word_at(i);
      const auto move = std::ranges::find_if(
          moves, [&](const Move& each) { return old - each.from < each.bytes; });
      if (move != moves.end()) write(i, old - move->from + move->to);
    }
  }

  template <class Part>
  void write(std::size_t position, const Part& part) {
    std::memcpy(bytes_.data() + position, &part, sizeof part);
  }

  /// Puts `items` after the struct.
  template <class Item>
  void append(std::span<const Item> items) {
    bytes_.insert(bytes_.end(), std::as_bytes(items).begin(), std::as_bytes(items).end());
  }

  /// On the CPU, if `target` is null.
  void run(const CudaTarget* target) const {
    ErasedKernel kernel = kernel_;
    kernel.arguments = bytes_.data();
    kernel.run(kernel, target);
  }

  std::vector<std::size_t> reporters;  ///< The positions of its FaultReporters.

 private:
  static constexpr std::size_t word = sizeof(std::uintptr_t);

  std::uintptr_t word_at(std::size_t position) const {
    std::uintptr_t value = 0;
    std::memcpy(&value, bytes_.data() + position, word);
    return value;
  }

  ErasedKernel kernel_;
  std::vector<std::byte> bytes_;
};

}  // namespace devsel::detail::freezing
