#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>

#include <devsel/cluster/cpu/nearest_center.hpp>
#include <devsel/cluster/cpu/point_block.hpp>
#include <devsel/cluster/cpu/point_rows.hpp>
#include <devsel/cluster/host_blocks.hpp>
#include <devsel/cluster/host_totals.hpp>
#include <devsel/cluster/origin.hpp>
#include <devsel/cluster/points.hpp>
#include <devsel/cluster/scores.hpp>
#include <devsel/core/integer_math.hpp>
#include <devsel/runtime/memory/storage.hpp>

namespace devsel::detail::cluster {

/// A copy of the points on the CPU.
template <class T>
class HostPoints final : public Points<T> {
 public:
  HostPoints(const Tensor<T>& x, std::int64_t clusters, cpu::Isa isa = cpu::active_isa())
      : isa_{isa},
        features_{x.size(1)},
        error_{static_cast<T>(score_error(features_, std::numeric_limits<T>::epsilon() / 2))},
        origin_{choose_origin(x, error_)},
        blocks_{x.size(0), features_, clusters},
        lengths_{empty<T>({blocks_.count()}, Device{})} {
    const Tensor<T> rows = x.contiguous();
    const Tensor<T> middle = origin();
    const Tensor<double> squares = zeros<double>({blocks_.parts()}, Device{});
    blocks_.for_each([this, from = rows.data_ptr(), shift = middle.data_ptr(),
                      lengths = lengths_.data_ptr(),
                      totals = squares.data_ptr()](const Block& block) {
      cpu::BlockRows<T> own;
      for (std::int64_t p = 0; p < width; ++p) {
        own[p] = from + ((block.first + (p < block.size ? p : 0)) * features_);
      }
      const auto [total, greatest] =
          cpu::fill_block(block.data, block.next, own, shift, block.size, features_);
      totals[block.part] += total;
      lengths[block.first / width] = Scores<T>::length_of(greatest);
    });
    sum_of_squares_ = sum(squares).item();
  }

  double sum_of_squares() const override { return sum_of_squares_; }

  Tensor<T> origin() const override {
    return origin_.defined() ? origin_ : zeros<T>({features_}, Device{});
  }

  Labels nearest(const Tensor<T>& centers) const override {
    Labels labels = empty<std::int64_t>({blocks_.size()}, Device{});
    label_blocks(centers, [out = labels.data_ptr()](const Block& block, const Index* found) {
      std::copy_n(found, block.size, out + block.first);
    });
    return labels;
  }

  ClusterTotals tally(const Tensor<T>& centers) override {
    if (!totals_) totals_.emplace(blocks_, centers, isa_);
    label_blocks(centers, totals_->relabeller());
    return totals_->read();
  }

  ClusterTotals retally(const Labels& labels) override {
    blocks_.for_each(
        [all = labels.data_ptr(), relabel = totals_->relabeller()](const Block& block) {
          Index given[width] = {};
          for (std::int64_t p = 0; p < block.size; ++p) {
            given[p] = static_cast<Index>(all[block.first + p]);
          }
          relabel(block, given);
        });
    return totals_->read();
  }

  Tensor<T> distances(const Tensor<T>& centers, const Labels& labels, int exponent) const override {
    const Tensor<T> padded = empty<T>({blocks_.count() * width}, Device{});
    blocks_.for_each([this, scale = Scale<T>{exponent}, out = padded.data_ptr(),
                      all = centers.data_ptr(), label = labels.data_ptr()](const Block& block) {
      cpu::BlockRows<T> own;
      for (std::int64_t p = 0; p < width; ++p) {
        own[p] = p < block.size ? all + (label[block.first + p] * features_) : all;
      }
      cpu::distances_from_rows(out + block.first, block.data, block.next, own, features_, scale);
    });
    return padded.narrow(0, 0, blocks_.size());
  }

  Tensor<T> all_distances(const Tensor<T>& centers, int exponent) const override {
    const std::int64_t columns = blocks_.count() * width;
    const Tensor<T> padded = empty<T>({centers.size(0), columns}, Device{});
    blocks_.for_each([this, columns, scale = Scale<T>{exponent}, count = centers.size(0),
                      out = padded.data_ptr(), all = centers.data_ptr()](const Block& block) {
      for (std::int64_t c = 0; c < count; ++c) {
        cpu::distances_from_row(isa_, out + (c * columns) + block.first, block.data,
                                all + (c * features_), features_, scale);
      }
    });
    return padded.narrow(1, 0, blocks_.size());
  }

 private:
  using Index = cpu::LaneIndex<T>;
  using Block = typename HostBlocks<T>::Block;
  static constexpr std::int64_t width = HostBlocks<T>::width;

  /// Calls `use(block, labels)` with each block's nearest centres.
  template <class Use>
  void label_blocks(const Tensor<T>& centers, const Use& use) const {
    const Scores<T> scores{centers, origin_};
    const std::int64_t count = centers.size(0);
    const cpu::NearestCenter<T> settle{isa_, centers.data_ptr(), count, features_};

    // Pad the last group with centres whose score is infinite, so that they are never chosen.
    const std::int64_t padded = divide_up(count, cpu::center_group) * cpu::center_group;
    const Tensor<T> weights = zeros<T>({padded, features_}, Device{});
    const Tensor<T> biases = full<T>({padded}, std::numeric_limits<T>::infinity(), Device{});
    weights.narrow(0, 0, count).copy_(scores.weights);
    biases.narrow(0, 0, count).copy_(scores.biases);

    blocks_.for_each([&, w = weights.data_ptr(), b = biases.data_ptr(),
                      lengths = lengths_.data_ptr(),
                      origin = origin_.defined() ? origin_.data_ptr() : nullptr,
                      shifted = std::shared_ptr<Storage>{}](const Block& block) mutable {
      if (origin != nullptr && !shifted)
        shifted = make_storage(static_cast<std::size_t>(features_ * width) * sizeof(T), Device{});

      Index found[width];
      const cpu::LeastScore<T> task{
          .labels = found,
          .block = block.data,
          .next_block = block.next,
          .weights = w,
          .biases = b,
          .centers = padded,
          .features = features_,
          .slack = scores.slack(lengths[block.first / width], error_),
          .origin = origin,
          .shifted = shifted ? reinterpret_cast<T*>(shifted->data()) : nullptr};
      if (cpu::least_scores(isa_, task)) {
        for (std::int64_t p = 0; p < block.size; ++p) {
          if (found[p] == cpu::in_doubt) found[p] = static_cast<Index>(settle(block.data + p));
        }
      }
      use(block, found);
    });
  }

  cpu::Isa isa_;
  std::int64_t features_;
  T error_;
  Tensor<T> origin_;  ///< Only the scores subtract it, since that rounds the points.
  HostBlocks<T> blocks_;
  Tensor<T> lengths_;  ///< How far each block's points reach from the origin.
  double sum_of_squares_ = 0;
  std::optional<HostTotals<T>> totals_;
};

}  // namespace devsel::detail::cluster
