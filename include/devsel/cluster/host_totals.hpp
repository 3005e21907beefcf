#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <devsel/cluster/cpu/running_totals.hpp>
#include <devsel/cluster/host_blocks.hpp>
#include <devsel/cluster/points.hpp>

namespace devsel::detail::cluster {

/// Each point's cluster, and each cluster's running totals, on the CPU.
template <class T>
class HostTotals {
 public:
  using Index = cpu::LaneIndex<T>;
  using Block = typename HostBlocks<T>::Block;

  /// The centres are the first anchors.
  HostTotals(const HostBlocks<T>& blocks, const Tensor<T>& centers, cpu::Isa isa)
      : blocks_{blocks},
        isa_{isa},
        clusters_{centers.size(0)},
        features_{centers.size(1)},
        labels_{full<Index>({blocks.count() * HostBlocks<T>::width}, cpu::uncounted, Device{})},
        anchors_{centers.template to<double>().clone()},
        totals_{zeros<double>({blocks.parts(), clusters_, columns()}, Device{})},
        counts_{zeros<std::int64_t>({blocks.parts(), clusters_}, Device{})} {
    // These anchors need not be among their clusters' points.
    totals_[0].select(1, features_ + cpu::left_column).fill_(cpu::least_departure);
  }

  /// Returns a function that gives a block's points new labels. Threads may call it for different
  /// parts.
  auto relabeller() {
    return [this, labels = labels_.data_ptr(), anchors = anchors_.data_ptr(),
            totals = totals_.data_ptr(),
            counts = counts_.data_ptr()](const Block& block, const Index* found) {
      const std::int64_t slot = block.part * clusters_;
      const bool has_moved = cpu::relabel(
          isa_, cpu::Relabel<T>{labels + block.first, found, block.data, anchors,
                                totals + (slot * columns()), counts + slot, block.size, features_});

      // Read first, since a store would invalidate the cache line on the other cores.
      if (has_moved && !has_changed_) has_changed_ = true;
    };
  }

  /// The totals, and whether any label has changed since the last call.
  ClusterTotals read() {
    const Labels counts = sum(counts_, 0);
    Tensor<double> totals = sum(totals_, 0);

    std::vector<std::int64_t> inaccurate;
    for (std::int64_t c = 0; c < clusters_; ++c) {
      const double* const row = totals.data_ptr() + (c * columns());
      if (!cpu::is_accurate<T>(row, counts.data_ptr()[c], features_)) inaccurate.push_back(c);
    }
    const bool has_changed = has_changed_;
    if (!inaccurate.empty()) {
      recount(inaccurate);
      totals = sum(totals_, 0);
    }
    has_changed_ = false;
    return {anchors_.clone(), totals.narrow(1, 0, features_), counts, has_changed};
  }

 private:
  std::int64_t columns() const { return cpu::totals_columns(features_); }

  /// Adds up these clusters again, each with its first point as the anchor. None is empty.
  void recount(const std::vector<std::int64_t>& clusters) {
    const Tensor<bool> marks = zeros<bool>({clusters_}, Device{});
    bool* const is_marked = marks.data_ptr();
    for (const std::int64_t c : clusters) is_marked[c] = true;

    Index* const labels = labels_.data_ptr();
    double* const anchors = anchors_.data_ptr();
    std::size_t anchored = 0;
    for (std::int64_t p = 0; anchored < clusters.size(); ++p) {
      const std::int64_t c = labels[p];
      if (!is_marked[c]) continue;
      for (std::int64_t f = 0; f < features_; ++f) anchors[(c * features_) + f] = blocks_.at(p, f);
      is_marked[c] = false;
      ++anchored;
    }

    for (const std::int64_t c : clusters) {
      is_marked[c] = true;
      totals_.select(1, c).zero_();
      counts_.select(1, c).zero_();
    }
    blocks_.for_each([=, relabel = relabeller()](const Block& block) {
      Index kept[HostBlocks<T>::width] = {};
      for (std::int64_t p = 0; p < block.size; ++p) {
        kept[p] = labels[block.first + p];
        labels[block.first + p] = is_marked[kept[p]] ? cpu::uncounted : kept[p];
      }
      relabel(block, kept);
    });
  }

  const HostBlocks<T>& blocks_;
  cpu::Isa isa_;
  std::int64_t clusters_;
  std::int64_t features_;
  Tensor<Index> labels_;
  Tensor<double> anchors_;
  Tensor<double> totals_;  ///< This and the counts have a slice for each part.
  Labels counts_;
  std::atomic<bool> has_changed_ = false;
};

}  // namespace devsel::detail::cluster
