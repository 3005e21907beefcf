#pragma once

// The totals of each cluster's points, which are kept from one iteration to the next, so that only
// the points that change cluster need to be added and subtracted.

#include <cstdint>

#include <devsel/backend/cpu/simd/vectorized.hpp>
#include <devsel/cluster/cpu/point_block.hpp>

namespace devsel::detail::cpu {

/// A row of totals has the sum of each feature, and then these two columns. They add up the squared
/// distances from the anchor of every point that has ever joined the cluster, and has ever left it.
enum TotalsColumn { joined_column, left_column };

/// The length of a row, padded so that no vector of its sums straddles two cache lines.
inline std::int64_t totals_columns(std::int64_t features) { return (features + 5) / 4 * 4; }

/// Added to the left column for each point, so that it is zero only if none has left.
inline constexpr double least_departure = 0x1p-900;

/// Whether a row's sums are accurate, in proportion to the spread of its `count` points. They are
/// not if the anchor is far from those points, or if a point that was far away has left, since the
/// digits that it displaced do not come back. A left column of zero must mean that the anchor is
/// one of the points.
template <class T>
bool is_accurate(const double* row, std::int64_t count, std::int64_t features) {
  const double joined = row[features + joined_column];
  const double left = row[features + left_column];
  if (count == 0 || left == 0) return true;

  double spread = joined - left;
  for (std::int64_t f = 0; f < features; ++f) {
    spread -= row[f] * (row[f] / static_cast<double>(count));
  }

  // These are ratios of squares: the sums may lose 15 bits that a float lacks, or 6 of a double's.
  constexpr double most_loss = sizeof(T) < sizeof(double) ? 0x1p30 : 0x1p12;
  return spread - (joined / most_loss) > least_departure;
}

/// A cluster's anchor and its row of totals.
struct Account {
  const double* anchor;
  double* row;
};

/// Adds a block's point to one cluster's totals. With `Leaves`, it subtracts it from another's.
template <bool Leaves, class T>
DEVSEL_ALWAYS_INLINE void move_point(const T* point, Account from, Account to,
                                     std::int64_t features) {
  // Vectorised explicitly, since GCC does not vectorise loads that are this far apart.
  using Sums = Simd<double, 32>;
  constexpr std::int64_t step = block_points<T>;

  double joined = 0;
  double left = least_departure;
  std::int64_t f = 0;
  if (features >= Sums::lanes) {
    Sums::Vector joins{};
    Sums::Vector leaves{};
    for (; f + Sums::lanes <= features; f += Sums::lanes) {
      const T* x = point + (f * step);
      const Sums::Vector values = {x[0], x[step], x[2 * step], x[3 * step]};
      Sums::Vector anchor;
      Sums::Vector sums;
      if constexpr (Leaves) {
        Sums::load(anchor, from.anchor + f);
        Sums::load(sums, from.row + f);
        Sums::store(from.row + f, sums - (values - anchor));
        leaves += (values - anchor) * (values - anchor);
      }
      Sums::load(anchor, to.anchor + f);
      Sums::load(sums, to.row + f);
      Sums::store(to.row + f, sums + (values - anchor));
      joins += (values - anchor) * (values - anchor);
    }
    joined = (joins[0] + joins[2]) + (joins[1] + joins[3]);
    left += (leaves[0] + leaves[2]) + (leaves[1] + leaves[3]);
  }
  for (; f < features; ++f) {
    const double value = point[f * step];
    if constexpr (Leaves) {
      const double difference = value - from.anchor[f];
      from.row[f] -= difference;
      left += difference * difference;
    }
    const double difference = value - to.anchor[f];
    to.row[f] += difference;
    joined += difference * difference;
  }
  if constexpr (Leaves) from.row[features + left_column] += left;
  to.row[features + joined_column] += joined;
}

/// The label of a point that is in no cluster's totals.
inline constexpr int uncounted = -1;

/// Points whose label has changed leave one cluster's totals, and join another's. Both lists
/// of labels are as long as a full block.
template <class T>
struct Relabel {
  LaneIndex<T>* labels;
  const LaneIndex<T>* new_labels;
  const T* block;
  const double* anchors;  ///< [clusters, features].
  double* totals;         ///< [clusters, totals_columns(features)].
  std::int64_t* counts;
  std::int64_t points;
  std::int64_t features;
};

/// Returns whether any point moved.
template <class T>
bool relabel(Isa isa, const Relabel<T>& given) {
  bool has_moved = false;
  vectorized(isa, [&] {
    const Relabel<T> task = given;

    // A branch on whether a point moves would be unpredictable, so a mask lists those that do. It
    // is built in halves, since 32-bit lanes vectorise better.
    static_assert(block_points<T> <= 64);
    std::uint64_t movers = 0;
    for (int half = 0; half < block_points<T>; half += 32) {
      std::uint32_t bits = 0;
      for (int p = 0; p < 32; ++p) {
        bits |= (task.labels[half + p] != task.new_labels[half + p] ? 1U : 0U) << p;
      }
      movers |= std::uint64_t{bits} << half;
    }
    if (task.points < block_points<T>) movers &= (std::uint64_t{1} << task.points) - 1;
    has_moved = movers != 0;

    const auto account = [&](std::int64_t cluster) {
      return Account{task.anchors + (cluster * task.features),
                     task.totals + (cluster * totals_columns(task.features))};
    };
    for (; movers != 0; movers &= movers - 1) {
      const int p = __builtin_ctzll(movers);
      const std::int64_t from = task.labels[p];
      const std::int64_t to = task.new_labels[p];
      if (from == uncounted) {
        move_point<false>(task.block + p, {}, account(to), task.features);
      } else {
        move_point<true>(task.block + p, account(from), account(to), task.features);
        --task.counts[from];
      }
      ++task.counts[to];
      task.labels[p] = task.new_labels[p];
    }
  });
  return has_moved;
}

}  // namespace devsel::detail::cpu
