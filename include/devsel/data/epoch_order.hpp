#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <devsel/backend/common/philox.hpp>
#include <devsel/data/loader_options.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel::detail {

/// Which samples go into each batch of one epoch. Only a shuffled order takes memory.
class EpochOrder {
 public:
  /// Starts with the samples in the dataset's own order.
  EpochOrder(std::int64_t samples, const data::LoaderOptions& options)
      : samples_{samples},
        batch_size_{options.batch_size},
        drop_last_{options.drop_last},
        may_repeat_{options.shuffle || options.drop_last},
        shard_{options.shard} {}

  void shuffle(const RandomSequence& random) {
    if (samples_ == 0) throw Error("DataLoader: an empty dataset cannot be shuffled");
    shuffled_ = allocate<std::int64_t>("DataLoader", {samples_}, Device{});

    // Fisher-Yates, inside out. std::shuffle would differ between standard libraries.
    std::int64_t* order = shuffled_.data_ptr();
    for (std::int64_t i = 0; i < samples_; ++i) {
      order[i] = i;
      std::swap(order[i], order[random.at(i).low % static_cast<std::uint64_t>(i + 1)]);
    }
  }

  std::int64_t batches() const {
    return drop_last_ ? share() / batch_size_ : parts(share(), batch_size_);
  }

  /// The dataset indices in one batch. Samples go to the shards round-robin. A shard that gets one
  /// too few wraps around to the first samples, or else makes a batch smaller.
  std::vector<std::int64_t> samples_in(std::int64_t batch) const {
    const std::int64_t* order = shuffled_.defined() ? shuffled_.data_ptr() : nullptr;
    const std::int64_t dealt =
        (samples_ / shard_.count) + (shard_.index < samples_ % shard_.count ? 1 : 0);
    const std::int64_t length = may_repeat_ || dealt < batches() ? share() : dealt;

    // No batch is left empty.
    std::int64_t turn = std::min(batch * batch_size_, length - (batches() - batch));
    const std::int64_t most = length - turn - (batches() - batch - 1);
    std::vector<std::int64_t> samples(static_cast<std::size_t>(std::min(batch_size_, most)));
    for (std::int64_t& sample : samples) {
      const std::int64_t place = ((turn++ * shard_.count) + shard_.index) % samples_;
      sample = order != nullptr ? order[place] : place;
    }
    return samples;
  }

 private:
  /// Divides, rounding up. `count + size - 1` could overflow, since an endless dataset may report
  /// the greatest possible size.
  static std::int64_t parts(std::int64_t count, std::int64_t size) {
    return (count / size) + (count % size == 0 ? 0 : 1);
  }

  /// The most samples in any shard. All have the batches for that many, so that their processes
  /// stay in step.
  std::int64_t share() const { return parts(samples_, shard_.count); }

  std::int64_t samples_;
  std::int64_t batch_size_;
  bool drop_last_;
  bool may_repeat_;  ///< A repeated sample does no harm in training, but would spoil an evaluation.
  data::Shard shard_;
  Tensor<std::int64_t> shuffled_;
};

}  // namespace devsel::detail
