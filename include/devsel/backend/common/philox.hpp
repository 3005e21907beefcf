#pragma once

#include <cstdint>

#include <devsel/core/config.hpp>

namespace devsel::detail {

/// 128 random bits.
struct RandomBits {
  std::uint64_t low;
  std::uint64_t high;
};

/// A counter-based random sequence: the bits at any index are computed directly, so they do not
/// depend on which thread or device computes them. It is Philox4x32-10 (Salmon et al., SC 2011),
/// with the seed as its key, and the index and the draw as its counter.
struct RandomSequence {
  std::uint64_t seed;
  std::uint64_t draw;  ///< Tells apart the sequences of one seed.

  DEVSEL_HOST_DEVICE RandomBits at(std::int64_t index) const {
    const auto position = static_cast<std::uint64_t>(index);
    Words words{lower(position), upper(position), lower(draw),
                upper(draw),     lower(seed),     upper(seed)};

    // Unrolled by hand, since a loop here would stop the caller's loop from being vectorised.
    words = twice(twice(twice(twice(twice(words)))));
    return {join(words.x0, words.x1), join(words.x2, words.x3)};
  }

 private:
  struct Words {
    std::uint32_t x0, x1, x2, x3;
    std::uint32_t key0, key1;
  };

  DEVSEL_HOST_DEVICE static Words round(Words w) {
    const std::uint64_t first = std::uint64_t{0xD2511F53} * w.x0;
    const std::uint64_t second = std::uint64_t{0xCD9E8D57} * w.x2;
    return {upper(second) ^ w.x1 ^ w.key0, lower(second),
            upper(first) ^ w.x3 ^ w.key1,  lower(first),
            w.key0 + 0x9E3779B9,           w.key1 + 0xBB67AE85};
  }

  DEVSEL_HOST_DEVICE static Words twice(Words w) { return round(round(w)); }
  DEVSEL_HOST_DEVICE static std::uint32_t lower(std::uint64_t x) {
    return static_cast<std::uint32_t>(x);
  }
  DEVSEL_HOST_DEVICE static std::uint32_t upper(std::uint64_t x) { return lower(x >> 32); }

  DEVSEL_HOST_DEVICE static std::uint64_t join(std::uint32_t low, std::uint32_t high) {
    return (std::uint64_t{high} << 32) | low;
  }
};

}  // namespace devsel::detail
