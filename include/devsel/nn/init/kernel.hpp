#pragma once

#include <cstdint>

#include <devsel/backend/common/grid.hpp>
#include <devsel/backend/common/math.hpp>
#include <devsel/backend/common/op_list.hpp>
#include <devsel/backend/common/philox.hpp>

namespace devsel::detail {

/// How to draw a truncated normal value by rejection (Robert, 1995). A candidate x is drawn from
/// `source`, and stands for the value origin + scale * x. If that is in range, it is accepted with
/// probability exp(-(constant + linear * |x| + quadratic * x^2)).
struct TruncationProposal {
  enum class Source { uniform, exponential, laplace };

  Source source;
  double origin;
  double scale;
  double constant;
  double linear;
  double quadratic;
  double least;     ///< Of x.
  double greatest;  ///< Of x.
};

template <FloatingPoint T>
struct TruncatedNormal {
  /// Over a third of the candidates are accepted, so this many never all fail.
  static constexpr std::int64_t attempts = 128;

  Grid grid;  ///< A row for each element.
  T* out;

  /// Standard normal values, or null. One that is in range is taken as x, which is much quicker.
  const T* normals;

  RandomSequence random;
  TruncationProposal proposal;
  double low;
  double high;

  DEVSEL_HOST_DEVICE void compute(std::int64_t index, std::int64_t /*column*/) const {
    const double x =
        normals != nullptr && is_in_range(normals[index]) ? normals[index] : draw(index);

    // Rounding may take the value just past a bound.
    const double value = proposal.origin + (proposal.scale * x);
    out[index] = static_cast<T>(value < low ? low : math::select(value > high, high, value));
  }

 private:
  DEVSEL_HOST_DEVICE double draw(std::int64_t index) const {
    double x = 0;
    DEVSEL_KEEP_ROLLED
    for (std::int64_t attempt = 0; attempt < attempts; ++attempt) {
      const RandomBits bits = random.at((index * attempts) + attempt);
      x = candidate(bits.low);
      if (accepts(x, fraction(bits.high))) break;
    }
    return x;
  }

  DEVSEL_HOST_DEVICE bool is_in_range(double x) const {
    return x >= proposal.least && x <= proposal.greatest;
  }

  /// Uniform in (0, 1], from the upper bits.
  DEVSEL_HOST_DEVICE static double fraction(std::uint64_t bits) {
    return static_cast<double>(static_cast<std::int64_t>(bits >> 11) + 1) * 0x1p-53;
  }

  DEVSEL_HOST_DEVICE double candidate(std::uint64_t bits) const {
    using Source = TruncationProposal::Source;
    if (proposal.source == Source::uniform) return fraction(bits);

    const bool is_negative = proposal.source == Source::laplace && (bits & 1) != 0;
    return math::log(fraction(bits)) * (is_negative ? 1 : -1);
  }

  DEVSEL_HOST_DEVICE bool accepts(double x, double chance) const {
    const double size = math::abs(x);
    const double cost =
        proposal.constant + (size * (proposal.linear + (size * proposal.quadratic)));
    return is_in_range(x) && chance <= math::exp(-cost);
  }
};

using InitKernels = TypedOps<TruncatedNormal>;

}  // namespace devsel::detail
