#pragma once

// A target of L labels has 2L + 1 states: the labels, with a blank before, between and after them.
// An alignment is a path through the states, with one for each frame. From one frame to the next it
// stays, moves on by one, or skips a blank between two different labels (Graves et al., 2006).

#include <cstdint>

#include <devsel/backend/common/grid.hpp>
#include <devsel/backend/common/math.hpp>
#include <devsel/backend/common/op_list.hpp>
#include <devsel/core/fault.hpp>
#include <devsel/ops/ctc/kernel/lattice.hpp>

namespace devsel::detail {

/// Checks each sequence's lengths and labels, and lists its states. A bad sequence is reported, and
/// then treated as empty.
struct CtcStates {
  Grid grid;              ///< A row for each sequence.
  std::int64_t* extents;  ///< As in CtcBatch.
  std::int64_t* states;   ///< As in CtcBatch.
  std::int64_t state_count;

  const std::int64_t* targets;
  const std::int64_t* starts;  ///< Of concatenated targets; null if they are padded.
  const std::int64_t* input_lengths;
  const std::int64_t* target_lengths;
  std::int64_t width;  ///< The last size of `targets`.
  std::int64_t frames;
  std::int64_t classes;
  std::int64_t blank;
  FaultReporter label_faults;
  FaultReporter length_faults;

  DEVSEL_HOST_DEVICE void compute(std::int64_t n, std::int64_t /*column*/) const {
    const bool is_valid = has_valid_lengths(n);
    if (!is_valid) length_faults.report(Fault::Kind::failed_check);

    const std::int64_t start = !is_valid ? 0 : starts != nullptr ? starts[n] : n * width;
    const std::int64_t first = (2 * start) + n;
    const std::int64_t count = is_valid ? (2 * target_lengths[n]) + 1 : 1;
    extents[3 * n] = first;
    extents[(3 * n) + 1] = count;
    extents[(3 * n) + 2] = is_valid ? input_lengths[n] : 0;

    for (std::int64_t s = 0; s < count; ++s) {
      std::int64_t label = s % 2 == 0 ? blank : targets[start + (s / 2)];
      if (!label_faults.in_range(label, classes, Fault::Kind::bad_label)) label = blank;
      states[first + s] = label;
      states[state_count + first + (count - 1 - s)] = label;
    }
  }

 private:
  DEVSEL_HOST_DEVICE bool has_valid_lengths(std::int64_t n) const {
    const std::int64_t length = target_lengths[n];
    if (input_lengths[n] < 0 || input_lengths[n] > frames || length < 0) return false;
    if (starts == nullptr) return length <= width;
    if (starts[n] < 0) return false;
    return n == grid.rows - 1 ? length == width - starts[n] : length <= width - starts[n];
  }
};

/// Fills in each sequence's lattice, frame by frame, and gives its loss.
template <FloatingPoint T>
struct CtcSweep {
  T* losses;
  double* paths;
  CtcBatch<T> in;
  bool reversed;
  bool zero_infinity;

  DEVSEL_HOST_DEVICE CtcLattice<T, double> lattice(std::int64_t n) const {
    return in.lattice(paths, n, reversed);
  }

  DEVSEL_HOST_DEVICE void finish(std::int64_t n) const {
    const auto loss = static_cast<T>(-lattice(n).total());
    losses[n] = zero_infinity && loss == math::infinity<T> ? T{0} : loss;
  }
};

/// Subtracts from `out` the probability that a frame is aligned with each class, times `grad`.
template <FloatingPoint T>
struct CtcGradient {
  Grid grid;      ///< A row for each frame, and a column for each sequence.
  T* out;         ///< Starts as zeros.
  const T* grad;  ///< One for each sequence.
  const double* forward_paths;
  const double* reversed_paths;
  CtcBatch<T> in;
  bool zero_infinity;

  DEVSEL_HOST_DEVICE void compute(std::int64_t t, std::int64_t n) const {
    const auto forward = in.lattice(forward_paths, n, false);
    if (t >= forward.frames || grad[n] == 0) return;

    T* slopes = out + (((t * in.sequences) + n) * in.classes);
    const double total = forward.total();
    if (zero_infinity && static_cast<T>(total) == -math::infinity<T>) return;
    if (!math::is_finite(total)) {
      for (std::int64_t c = 0; c < in.classes; ++c) slopes[c] = math::quiet_nan<T>;
      return;
    }

    const double* before = forward.row(t);
    const double* after = in.lattice(reversed_paths, n, true).row(forward.frames - 1 - t);
    for (std::int64_t s = 0; s < forward.count; ++s) {
      const double both = before[s] + after[forward.count - 1 - s];
      if (both == -math::infinity<double>) continue;

      // Both lattices include this frame. Rounding can put a huge exponent above zero.
      const auto exponent = static_cast<T>(both - forward.log_probability(t, s) - total);
      slopes[forward.states[s]] -= grad[n] * math::exp(exponent > 0 ? T{0} : exponent);
    }
  }
};

using CtcKernels = Concat<TypeList<UntypedOp<CtcStates>>, TypedOps<CtcSweep, CtcGradient>>;

}  // namespace devsel::detail
