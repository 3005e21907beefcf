#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <devsel/data/collate.hpp>
#include <devsel/data/epoch_order.hpp>
#include <devsel/data/loader_options.hpp>
#include <devsel/data/prefetcher.hpp>
#include <devsel/runtime/stream.hpp>
#include <devsel/tensor/random.hpp>

namespace devsel::detail {

/// The part of a DataLoader that does not depend on its dataset's type. It outlives the loader for
/// as long as an iterator needs it.
class BatchSource : public std::enable_shared_from_this<BatchSource> {
 public:
  using Collate = std::function<Columns(std::span<const std::int64_t>, BatchBuffers&)>;

  BatchSource(std::int64_t samples, const data::LoaderOptions& options, Collate collate)
      : samples_{samples}, options_{options}, collate_{std::move(collate)} {
    check_loader_options(options);
    if (samples < 0) fail<Error>("DataLoader: the dataset's size is {}", samples);

    if (!options_.seed) options_.seed = options_.shard.count > 1 ? 0 : generator().next().at(0).low;
    if (options_.device) options_.device = resolve(*options_.device);
    if (options_.device && options_.device->is_cuda()) upload_stream_.emplace(*options_.device);

    // Delivering on the CPU by request must not start CUDA, only to pin what is never uploaded.
    if (options_.device && options_.device->is_cpu()) options_.pin_memory = false;
    if (upload_stream_) ring_.assign(static_cast<std::size_t>(ahead()) + 1, new_buffers());
  }

  std::int64_t size() const { return EpochOrder{samples_, options_}.batches(); }

  /// Starts to make one epoch's batches.
  std::unique_ptr<Prefetcher<Columns>> start(std::int64_t epoch) {
    const RandomSequence random{*options_.seed, wrapping(epoch)};
    EpochOrder order{samples_, options_};
    if (options_.shuffle) order.shuffle(random);

    auto make = [self = shared_from_this(), order, random](std::int64_t batch) {
      // Transforms draw from a generator that depends on the batch, and not on who makes it.
      const auto [index, count] = self->options_.shard;
      const GeneratorScope scope{random.at((batch * count) + index).high};
      return self->make_batch(order.samples_in(batch));
    };
    return std::make_unique<Prefetcher<Columns>>(size(), options_.num_workers, ahead(),
                                                 std::move(make));
  }

 private:
  /// Even with no workers, the next upload starts before this batch is handed over.
  std::int64_t ahead() const {
    if (options_.num_workers == 0) return upload_stream_ ? 1 : 0;
    return std::min(size(), std::int64_t{options_.num_workers} * options_.prefetch);
  }

  Columns make_batch(std::span<const std::int64_t> indices) {
    // A worker starts with neither of the caller's scopes, so the caller must look the same.
    const NoGrad no_grad;
    const DefaultDevice on_host{DeviceType::cpu};
    std::optional<StreamGuard> on_upload_stream;
    if (upload_stream_) on_upload_stream.emplace(*upload_stream_);

    BatchBuffers buffers = upload_stream_ ? take_buffers() : new_buffers();
    Columns columns = collate_(indices, buffers);
    for (Handle& column : columns) {
      if (!options_.device || column->device() == *options_.device) continue;
      const CopyMode mode = options_.pin_memory ? non_blocking : CopyMode::blocking;
      column = moved("DataLoader", column, *options_.device, mode);
    }
    if (upload_stream_) give_back(std::move(buffers));
    return columns;
  }

  BatchBuffers new_buffers() const { return BatchBuffers{options_.pin_memory}; }

  /// The buffers whose upload began longest ago. Writing to them waits for it to end, which is
  /// what keeps the host from running far ahead of the GPU.
  BatchBuffers take_buffers() {
    const std::lock_guard lock{mutex_};
    if (ring_.empty()) return new_buffers();

    BatchBuffers oldest = std::move(ring_.front());
    ring_.erase(ring_.begin());
    return oldest;
  }

  void give_back(BatchBuffers buffers) {
    const std::lock_guard lock{mutex_};
    ring_.push_back(std::move(buffers));
  }

  std::int64_t samples_;
  data::LoaderOptions options_;
  Collate collate_;
  std::optional<Stream> upload_stream_;

  std::mutex mutex_;
  std::vector<BatchBuffers> ring_;  ///< Only for uploads: the user never sees these buffers.
};

}  // namespace devsel::detail
