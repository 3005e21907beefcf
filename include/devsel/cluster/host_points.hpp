#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <limits>

#include <devsel/backend/cpu/threads/parallel.hpp>
#include <devsel/cluster/cpu/point_block.hpp>
#include <devsel/cluster/cpu/point_rows.hpp>
#include <devsel/cluster/points.hpp>
#include <devsel/core/integer_math.hpp>
#include <devsel/runtime/memory/block_pool.hpp>

namespace devsel::detail::cluster {

/// Points on the CPU, stored in the blocks of point_block.hpp. Consecutive blocks form a "part",
/// which has its own totals. Each thread takes whole parts, so no sum depends on the number of
/// threads.
template <class T>
class HostPoints final : public Points<T> {
 public:
  HostPoints(const Tensor<T>& x, const Tensor<T>& origin, std::int64_t clusters,
             cpu::Isa isa = cpu::active_isa())
      : isa_{isa},
        size_{x.size(0)},
        features_{x.size(1)},
        blocks_{divide_up(size_, width)},
        parts_{parts_for(x, clusters)},
        storage_{empty<T>({blocks_, features_, width}, Device{})},
        data_{storage_.data_ptr()} {
    const Tensor<T> rows = x.contiguous();
    const Tensor<double> squares = zeros<double>({parts_}, Device{});
    for_each_block([this, from = rows.data_ptr(), shift = origin.data_ptr(),
                    totals = squares.data_ptr()](const Block& block) {
      cpu::BlockRows<T> own;
      for (std::int64_t p = 0; p < width; ++p) {
        own[p] = p < block.size ? from + ((block.first + p) * features_) : shift;
      }
      totals[block.part] += cpu::fill_block(block.data, block.next, own, shift, features_);
    });
    sum_of_squares_ = sum(squares).item();
  }

  double sum_of_squares() const override { return sum_of_squares_; }

  Labels nearest(const Tensor<T>& centers) const override {
    Labels labels = empty<std::int64_t>({size_}, Device{});
    label_blocks(centers, [out = labels.data_ptr()](const Block& block, const Index* found) {
      std::copy_n(found, block.size, out + block.first);
    });
    return labels;
  }

  /// The totals are kept from call to call, and only the points that change cluster are moved.
  ClusterTotals tally(const Tensor<T>& centers) override {
    // Points start in an extra dummy cluster, so that their first assignment is an ordinary move.
    const std::int64_t clusters = centers.size(0);
    if (!labels_.defined()) {
      labels_ = full<Index>({size_}, static_cast<Index>(clusters), Device{});
      sums_ = zeros<double>({parts_, clusters + 1, features_}, Device{});
      counts_ = zeros<std::int64_t>({parts_, clusters + 1}, Device{});
    }

    std::atomic<bool> has_changed = false;
    label_blocks(centers, [&, labels = labels_.data_ptr(), sums = sums_.data_ptr(),
                           counts = counts_.data_ptr()](const Block& block, const Index* found) {
      if (std::equal(found, found + block.size, labels + block.first)) return;
      // Read first, since a store would invalidate the cache line on the other cores.
      if (!has_changed) has_changed = true;

      const std::int64_t slot = block.part * (clusters + 1);
      cpu::relabel(
          isa_, cpu::Relabel<T>{labels + block.first, found, block.data, sums + (slot * features_),
                                counts + slot, block.size, features_});
    });
    return {sum(sums_, 0).narrow(0, 0, clusters), sum(counts_, 0).narrow(0, 0, clusters),
            has_changed};
  }

  Tensor<T> distances(const Tensor<T>& centers, const Labels& labels) const override {
    const Tensor<T> padded = empty<T>({blocks_ * width}, Device{});
    for_each_block([this, out = padded.data_ptr(), all = centers.data_ptr(),
                    label = labels.data_ptr()](const Block& block) {
      cpu::BlockRows<T> own;
      for (std::int64_t p = 0; p < width; ++p) {
        own[p] = p < block.size ? all + (label[block.first + p] * features_) : all;
      }
      cpu::distances_from_rows(out + block.first, block.data, block.next, own, features_);
    });
    return padded.narrow(0, 0, size_);
  }

  Tensor<T> all_distances(const Tensor<T>& centers) const override {
    const Tensor<T> padded = empty<T>({centers.size(0), blocks_ * width}, Device{});
    for_each_block([this, count = centers.size(0), out = padded.data_ptr(),
                    all = centers.data_ptr()](const Block& block) {
      for (std::int64_t c = 0; c < count; ++c) {
        cpu::distances_from_row(isa_, out + (c * blocks_ * width) + block.first, block.data,
                                all + (c * features_), features_);
      }
    });
    return padded.narrow(1, 0, size_);
  }

 private:
  using Index = cpu::LaneIndex<T>;
  static constexpr std::int64_t width = cpu::block_points<T>;

  struct Block {
    T* data;
    const T* next;       ///< The block to prefetch. The last block points to itself.
    std::int64_t first;  ///< The index of its first point.
    std::int64_t size;   ///< The last block is padded with zeros.
    std::int64_t part;
  };

  /// Each part must be large enough to justify a thread, and much larger than its totals.
  static std::int64_t parts_for(const Tensor<T>& x, std::int64_t clusters) {
    const std::int64_t most = std::min(x.numel() / (1 << 15), x.size(0) / (4 * clusters));
    return std::clamp<std::int64_t>(most, 1, 256);
  }

  template <class Body>
  void for_each_block(const Body& body) const {
    cpu::parallel_for(parts_, 1, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t part = begin; part < end; ++part) {
        for (std::int64_t b = blocks_ * part / parts_; b < blocks_ * (part + 1) / parts_; ++b) {
          const std::int64_t first = b * width;
          const T* next = data_ + (std::min(b + 1, blocks_ - 1) * width * features_);
          body(Block{data_ + (first * features_), next, first, std::min(width, size_ - first),
                     part});
        }
      }
    });
  }

  /// Calls `use(block, labels)` with each block's nearest centres.
  template <class Use>
  void label_blocks(const Tensor<T>& centers, const Use& use) const {
    // Pad the last group with centres whose score is infinite, so that they are never chosen.
    const std::int64_t count = centers.size(0);
    const std::int64_t padded = divide_up(count, cpu::center_group) * cpu::center_group;
    const Scores<T> scores{centers};
    const Tensor<T> weights = zeros<T>({padded, features_}, Device{});
    const Tensor<T> biases = full<T>({padded}, std::numeric_limits<T>::infinity(), Device{});
    weights.narrow(0, 0, count).copy_(scores.weights);
    biases.narrow(0, 0, count).copy_(scores.biases);

    for_each_block([&, w = weights.data_ptr(), b = biases.data_ptr()](const Block& block) {
      Index found[width];
      cpu::least_scores(isa_,
                        cpu::LeastScore<T>{found, block.data, block.next, w, b, padded, features_});
      use(block, found);
    });
  }

  cpu::Isa isa_;
  std::int64_t size_;
  std::int64_t features_;
  std::int64_t blocks_;
  std::int64_t parts_;
  Tensor<T> storage_;
  T* data_;
  double sum_of_squares_ = 0;

  Tensor<Index> labels_;  ///< This and each part's totals are from the last call to `tally`.
  Tensor<double> sums_;
  Labels counts_;
};

}  // namespace devsel::detail::cluster
