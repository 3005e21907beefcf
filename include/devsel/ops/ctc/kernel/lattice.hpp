#pragma once

#include <cstdint>

#include <devsel/backend/common/math.hpp>

namespace devsel::detail {

/// For each frame and state of one sequence, the log-probability of all the paths that end there.
/// These grow with the frames, so they are held in double. `Cell` is double or const double.
template <class T, class Cell>
struct CtcLattice {
  static constexpr double no_path = -math::infinity<double>;

  Cell* cells;                 ///< [frames, count]
  const std::int64_t* states;  ///< The class of each state.
  std::int64_t count;
  std::int64_t frames;
  const T* log_probs;
  std::int64_t first_frame;   ///< An offset into `log_probs`.
  std::int64_t frame_stride;  ///< Negative if the sequence is reversed.

  DEVSEL_HOST_DEVICE Cell* row(std::int64_t t) const { return cells + (t * count); }

  DEVSEL_HOST_DEVICE double log_probability(std::int64_t t, std::int64_t s) const {
    return log_probs[first_frame + (t * frame_stride) + states[s]];
  }

  /// Gives a cell its own frame's log-probability. A path starts in one of the first two states.
  DEVSEL_HOST_DEVICE void start_cell(std::int64_t t, std::int64_t s) const {
    row(t)[s] = t == 0 && s > 1 ? no_path : log_probability(t, s);
  }

  /// Adds the paths that lead to a cell from the frame before. `reach` is the smaller of `s` and 2.
  DEVSEL_HOST_DEVICE void finish_cell(std::int64_t t, std::int64_t s, int reach) const {
    const double* before = row(t - 1);
    const double moved = reach > 0 ? before[s - 1] : no_path;
    const double skipped =
        math::select(states[s] != states[s - reach] && reach == 2, before[s - reach], no_path);
    row(t)[s] += log_sum(before[s], moved, skipped);
  }

  /// The log-probability of the target, whose paths end in one of the last two states.
  DEVSEL_HOST_DEVICE double total() const {
    if (frames == 0) return count == 1 ? 0 : no_path;
    const double* last = row(frames - 1);
    return log_sum(last[count - 1], count > 1 ? last[count - 2] : no_path, no_path);
  }

 private:
  /// log(exp(a) + exp(b) + exp(c)). Only the differences from the greatest are rounded to T.
  DEVSEL_HOST_DEVICE static double log_sum(double a, double b, double c) {
    auto peak = math::select(a > math::lowest<double>, a, math::lowest<double>);
    peak = math::select(b > peak, b, peak);
    peak = math::select(c > peak, c, peak);
    return peak +
           math::log(math::exp(static_cast<T>(a - peak)) + math::exp(static_cast<T>(b - peak)) +
                     math::exp(static_cast<T>(c - peak)));
  }
};

/// Contiguous log-probabilities, [frames, sequences, classes], and the states of their targets.
template <class T>
struct CtcBatch {
  const T* log_probs;

  /// [sequences, 3]: each one's first state, number of states and number of frames.
  const std::int64_t* extents;

  /// [2, state_count]: the class of each state, and the same with each sequence reversed.
  const std::int64_t* states;

  std::int64_t state_count;
  std::int64_t frames;
  std::int64_t sequences;
  std::int64_t classes;

  /// `paths` has room for `frames` cells for each state. A reversed lattice has both its frames and
  /// its states in the opposite order.
  template <class Cell>
  DEVSEL_HOST_DEVICE CtcLattice<T, Cell> lattice(Cell* paths, std::int64_t n, bool reversed) const {
    const std::int64_t first = extents[3 * n];
    const std::int64_t length = extents[(3 * n) + 2];
    const std::int64_t stride = sequences * classes;
    return {.cells = paths + (first * frames),
            .states = states + (reversed ? state_count : 0) + first,
            .count = extents[(3 * n) + 1],
            .frames = length,
            .log_probs = log_probs,
            .first_frame = (n * classes) + (reversed ? (length - 1) * stride : 0),
            .frame_stride = reversed ? -stride : stride};
  }
};

}  // namespace devsel::detail
