#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <span>
#include <utility>

#include <devsel/data/batch_source.hpp>
#include <devsel/data/collate.hpp>
#include <devsel/data/dataset.hpp>

namespace devsel::data {

/// Batches of a dataset, on the device that you ask for. Each loop over it is the next epoch. The
/// order of the samples depends only on the seed and the epoch. You may keep a batch: the loader
/// never overwrites it.
template <Dataset D>
class DataLoader {
 public:
  /// A tensor, or a tuple or pair of tensors: whichever the samples are.
  using Batch = typename detail::FormOf<D>::Batch;

  /// Iterates over one epoch. Destroying it stops the workers.
  class Iterator {
   public:
    using value_type = Batch;
    using difference_type = std::ptrdiff_t;

    /// Rethrows any exception from loading this batch. You may then go on to the next batch.
    Batch& operator*() const& {
      if (remaining_ == 0 || (fetched_ && !batch_))
        throw Error("DataLoader: there is no batch here");
      if (!std::exchange(fetched_, true)) batch_ = detail::FormOf<D>::batch(batches_->next());
      return *batch_;
    }

    /// By value, since a reference into `*loader.begin()` would dangle.
    Batch operator*() const&& { return **this; }

    Iterator& operator++() {
      if (!fetched_) (void)**this;
      batch_.reset();
      fetched_ = false;
      if (--remaining_ == 0) batches_.reset();
      return *this;
    }

    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const { return remaining_ == 0; }

   private:
    friend class DataLoader;

    Iterator(detail::BatchSource& source, std::int64_t epoch)
        : batches_{source.start(epoch)}, remaining_{source.size()} {}

    std::unique_ptr<detail::Prefetcher> batches_;
    std::int64_t remaining_;
    mutable bool fetched_ = false;
    mutable std::optional<Batch> batch_;
  };

  explicit DataLoader(D dataset, const LoaderOptions& options = {})
      : dataset_{std::make_shared<const D>(std::move(dataset))},
        source_{std::make_shared<detail::BatchSource>(
            detail::Integer{dataset_->size()}, options,
            [dataset = dataset_](std::span<const std::int64_t> indices,
                                 detail::BatchBuffers& buffers) {
              return detail::collate(*dataset, indices, buffers);
            })} {}

  const D& dataset() const { return *dataset_; }

  /// The number of batches in an epoch.
  std::int64_t size() const { return source_->size(); }

  /// Sets the number of the next epoch, as when training resumes. Epochs count from 0.
  void set_epoch(std::int64_t epoch) { epoch_ = epoch; }

  Iterator begin() const { return Iterator{*source_, epoch_++}; }
  std::default_sentinel_t end() const { return {}; }

 private:
  std::shared_ptr<const D> dataset_;
  std::shared_ptr<detail::BatchSource> source_;
  mutable std::int64_t epoch_ = 0;
};

}  // namespace devsel::data
