#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <span>
#include <type_traits>
#include <vector>

#include <devsel/tensor/untyped/launch.hpp>

namespace devsel::detail::freezing {

/// Memory whose addresses are to change.
struct Move {
  std::uintptr_t from;
  std::size_t bytes;
  std::uintptr_t to;
};

/// One of the pointers in a struct.
struct PointerField {
  template <class T>
  PointerField(T* const& field) : address{reinterpret_cast<std::uintptr_t>(&field)} {}

  std::size_t position_in(const void* whole) const {
    return address - reinterpret_cast<std::uintptr_t>(whole);
  }

  std::uintptr_t address;
};

/// A kernel that owns its struct, and knows where the pointers in that are.
class KernelCopy {
 public:
  explicit KernelCopy(const ErasedKernel& kernel)
      : kernel_{kernel},
        bytes_(static_cast<const std::byte*>(kernel.arguments),
               static_cast<const std::byte*>(kernel.arguments) + kernel.size) {}

  template <class Kernel>
  static KernelCopy of(const Kernel& kernel, std::initializer_list<PointerField> fields,
                       std::type_identity_t<CudaLauncher<Kernel>> on_cuda = nullptr) {
    KernelCopy copy{erased(kernel, on_cuda)};
    for (const PointerField field : fields) copy.pointers.push_back(field.position_in(&kernel));
    return copy;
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

  /// The positions of the words that have this value.
  std::vector<std::size_t> find(std::uintptr_t value) const {
    std::vector<std::size_t> positions;
    for (std::size_t i = 0; i + word <= bytes_.size(); i += word) {
      if (word_at(i) == value) positions.push_back(i);
    }
    return positions;
  }

  void relocate(std::span<const Move> moves) {
    for (const std::size_t position : pointers) {
      const std::uintptr_t old = word_at(position);
      const auto move = std::ranges::find_if(
          moves, [&](const Move& each) { return old - each.from < each.bytes; });
      if (move != moves.end()) write(position, old - move->from + move->to);
    }
  }

  /// Each reporter keeps its own op's name.
  void report_to(const FaultReporter& faults) {
    for (const std::size_t position : reporters)
      write(position, FaultReporter{faults.fault, at<FaultReporter>(position).op, faults.ticket});
  }

  template <class Part>
  void write(std::size_t position, const Part& part) {
    std::memcpy(bytes_.data() + position, &part, sizeof part);
  }

  /// Puts `item` after the struct.
  template <class Item>
  void append(const Item& item, std::span<const PointerField> fields) {
    const std::size_t start = bytes_.size();
    bytes_.resize(start + sizeof item);
    write(start, item);
    for (const PointerField field : fields) pointers.push_back(start + field.position_in(&item));
  }

  /// Puts another kernel's struct after this one, and returns its position.
  std::size_t append(const KernelCopy& other) {
    const std::size_t start = (bytes_.size() + word - 1) / word * word;
    bytes_.resize(start);
    bytes_.insert(bytes_.end(), other.bytes_.begin(), other.bytes_.end());
    for (const std::size_t position : other.pointers) pointers.push_back(start + position);
    return start;
  }

  /// On the CPU, if `target` is null.
  void run(const CudaTarget* target) const {
    ErasedKernel kernel = kernel_;
    kernel.arguments = bytes_.data();
    kernel.run(kernel, target);
  }

  std::vector<std::size_t> pointers;   ///< The positions of its pointers to operands.
  std::vector<std::size_t> reporters;  ///< Those of its FaultReporters.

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
