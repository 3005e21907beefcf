#pragma once

#include <cstdint>

#include <devsel/core/config.hpp>

namespace devsel::detail {

/// A record in which a kernel reports bad data. The kernel then skips that element, since a trap
/// would leave the GPU unusable until the process ends. Only the first report is kept.
struct Fault {
  enum class Kind : int { none, bad_index, bad_label, division_by_zero, failed_check };

  int kind = 0;              ///< A Kind, stored as an int so that atomicCAS can set it.
  const char* op = nullptr;  ///< A string literal, which only the host reads.
  std::int64_t value = 0;
  std::int64_t bound = 0;
  std::uint64_t ticket = 0;  ///< On a GPU, the kernel's place in its stream.
};

/// What a kernel uses to report a Fault, together with the op's name for the error message.
struct FaultReporter {
  Fault* fault;
  const char* op;
  std::uint64_t ticket = 0;

  DEVSEL_HOST_DEVICE void report(Fault::Kind kind, std::int64_t value = 0,
                                 std::int64_t bound = 0) const {
#ifdef __CUDA_ARCH__
    // Read first: the record is in host memory, where millions of atomics would look like a hang.
    const bool is_first = *static_cast<volatile int*>(&fault->kind) == 0 &&
                          atomicCAS(&fault->kind, 0, static_cast<int>(kind)) == 0;
#else
    const bool is_first = __sync_bool_compare_and_swap(&fault->kind, 0, static_cast<int>(kind));
#endif
    if (!is_first) return;
    fault->op = op;
    fault->value = value;
    fault->bound = bound;
    fault->ticket = ticket;
  }

  /// Whether 0 <= index < bound. Reports it if not.
  DEVSEL_HOST_DEVICE bool in_range(std::int64_t index, std::int64_t bound,
                                   Fault::Kind kind = Fault::Kind::bad_index) const {
    if (index >= 0 && index < bound) return true;
    report(kind, index, bound);
    return false;
  }
};

}  // namespace devsel::detail
