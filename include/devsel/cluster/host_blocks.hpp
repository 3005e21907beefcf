#pragma once

#include <algorithm>
#include <cstdint>

#include <devsel/backend/cpu/threads/parallel.hpp>
#include <devsel/cluster/cpu/point_block.hpp>
#include <devsel/core/integer_math.hpp>
#include <devsel/ops/factories/factories.hpp>

namespace devsel::detail::cluster {

/// Room for points on the CPU, in the blocks of point_block.hpp. Consecutive blocks form a "part",
/// which has its own totals. Each thread takes whole parts, so no sum depends on the number of
/// threads.
template <class T>
class HostBlocks {
 public:
  static constexpr std::int64_t width = cpu::block_points<T>;

  struct Block {
    T* data;
    const T* next;       ///< The block to prefetch. The last block points to itself.
    std::int64_t first;  ///< The index of its first point.
    std::int64_t size;   ///< The last block is padded with copies of its first point.
    std::int64_t part;
  };

  HostBlocks(std::int64_t size, std::int64_t features, std::int64_t clusters)
      : size_{size},
        features_{features},
        count_{divide_up(size, width)},
        parts_{parts_for(clusters)},
        storage_{empty<T>({count_, features, width}, Device{})},
        data_{storage_.data_ptr()} {}

  std::int64_t size() const { return size_; }
  std::int64_t features() const { return features_; }
  std::int64_t count() const { return count_; }
  std::int64_t parts() const { return parts_; }

  T at(std::int64_t point, std::int64_t feature) const {
    return data_[(((point / width * features_) + feature) * width) + (point % width)];
  }

  /// Calls `body(block)` for each block. A thread uses its own copy of `body`.
  template <class Body>
  void for_each(const Body& body) const {
    cpu::parallel_for(parts_, 1, [&](std::int64_t begin, std::int64_t end) {
      Body own = body;
      for (std::int64_t part = begin; part < end; ++part) {
        const std::int64_t last = count_ * (part + 1) / parts_;
        for (std::int64_t b = count_ * part / parts_; b < last; ++b) {
          const std::int64_t first = b * width;
          const T* next = data_ + (std::min(b + 1, count_ - 1) * width * features_);
          own(Block{data_ + (first * features_), next, first, std::min(width, size_ - first),
                    part});
        }
      }
    });
  }

 private:
  /// Each part must be large enough to justify a thread, and much larger than its totals.
  std::int64_t parts_for(std::int64_t clusters) const {
    const std::int64_t most = std::min(size_ * features_ / (1 << 15), size_ / (4 * clusters));
    return std::clamp<std::int64_t>(most, 1, 256);
  }

  std::int64_t size_;
  std::int64_t features_;
  std::int64_t count_;
  std::int64_t parts_;
  Tensor<T> storage_;
  T* data_;
};

}  // namespace devsel::detail::cluster
