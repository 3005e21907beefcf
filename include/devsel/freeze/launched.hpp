#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include <devsel/core/format.hpp>
#include <devsel/freeze/kernel_copy.hpp>

namespace devsel::detail::freezing {

/// What one Launch has been asked for while it is traced. It gives stand-ins for pointers, which
/// show where those lie in a struct of any type.
class Launched {
 public:
  struct Operand {
    std::weak_ptr<Storage> storage;
    Layout layout;
    DType dtype;
    Access access;
    std::size_t offset;  ///< Of the pointer in the storage, in bytes.
  };

  // NOLINTBEGIN(performance-no-int-to-ptr)
  void* add(Operand operand) {
    operands.push_back(std::move(operand));
    return reinterpret_cast<void*>(stand_in(operands.size()));
  }

  FaultReporter add(const FaultReporter& real) {
    faults_ = real;
    return {reinterpret_cast<Fault*>(stand_in(0)), real.op, stand_in(0)};
  }
  // NOLINTEND(performance-no-int-to-ptr)

  /// The kernel, with each operand in the storage that starts at `start_of(operand)`.
  template <class StartOf>
  KernelCopy with_addresses(const char* op, const ErasedKernel& kernel, StartOf start_of) const {
    KernelCopy copy{kernel};
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const std::vector<std::size_t> positions = copy.find(stand_in(i + 1));
      if (positions.empty()) fail<Error>("freeze: {} cannot be traced", op);
      const std::uintptr_t address = start_of(operands[i]) + operands[i].offset;
      for (const std::size_t position : positions) copy.write(position, address);
      copy.pointers.insert(copy.pointers.end(), positions.begin(), positions.end());
    }

    const std::vector<std::size_t> marks = copy.find(stand_in(0));
    for (const std::size_t position : marks) {
      if (std::ranges::binary_search(marks, position + offsetof(FaultReporter, ticket)))
        copy.reporters.push_back(position);
    }
    copy.report_to(faults_);
    return copy;
  }

  std::vector<Operand> operands;

 private:
  /// A struct's padding may hold most of an old stand-in, after a small field. So the low bytes are
  /// those of no flag, dtype, count or likely float, and only the whole word counts.
  static std::uintptr_t stand_in(std::size_t number) {
    return 0x7FF5'0000'FFB3'C9D5 + (std::uintptr_t{number} << 32);
  }

  FaultReporter faults_{};
};

}  // namespace devsel::detail::freezing
