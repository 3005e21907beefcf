#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <utility>

#include <devsel/data/batch_source.hpp>
#include <devsel/data/collate.hpp>
#include <devsel/data/epoch_order.hpp>
#include <devsel/data/loader_options.hpp>
#include <devsel/data/prefetcher.hpp>
#include <devsel/ops/random/generator.hpp>
#include <devsel/ops/random/random.hpp>
#include <devsel/runtime/streams/stream.hpp>

namespace devsel::detail {

DEVSEL_INLINE BatchSource::BatchSource(std::int64_t samples, const data::LoaderOptions& options,
                                       Collate collate)
    : samples_{samples}, options_{options}, collate_{std::move(collate)} {
  check_loader_options(options);
  if (samples < 0) fail<Error>("DataLoader: the dataset's size is {}", samples);

  if (!options_.seed) options_.seed = options_.shard.count > 1 ? 0 : generator().next().at(0).low;
  if (options_.device) options_.device = resolve(*options_.device);
  if (options_.device && options_.device->is_cuda()) upload_stream_.emplace(*options_.device);

  // Batches requested on the CPU are never uploaded, so pinning them would initialise CUDA for
  // nothing.
  if (options_.device && options_.device->is_cpu()) options_.pin_memory = false;
  if (upload_stream_) upload_buffers_.assign(static_cast<std::size_t>(ahead()) + 1, new_buffers());
}

DEVSEL_INLINE std::int64_t BatchSource::size() const {
  return EpochOrder{samples_, options_}.batches();
}

DEVSEL_INLINE std::unique_ptr<Prefetcher> BatchSource::start(std::int64_t epoch) {
  const RandomSequence random{*options_.seed, wrapping(epoch)};
  EpochOrder order{samples_, options_};
  if (options_.shuffle) order.shuffle(random);

  auto make = [self = shared_from_this(), order, random](std::int64_t batch) {
    // Each batch seeds its own generator, so random transforms do not depend on which worker runs
    // them.
    const auto [index, count] = self->options_.shard;
    const GeneratorScope scope{Generator{random.at((batch * count) + index).high}};
    return self->make_batch(order.samples_in(batch));
  };
  return std::make_unique<Prefetcher>(size(), options_.num_workers, ahead(), std::move(make));
}

DEVSEL_INLINE std::int64_t BatchSource::ahead() const {
  // Even with no workers, the next batch's upload starts before the current batch is returned.
  if (options_.num_workers == 0) return upload_stream_ ? 1 : 0;
  return std::min(size(), std::int64_t{options_.num_workers} * options_.prefetch);
}

DEVSEL_INLINE Columns BatchSource::make_batch(std::span<const std::int64_t> indices) {
  // Workers do not inherit the caller's grad mode or default device, so both are set here, and a
  // batch is the same whichever thread makes it.
  const NoGrad no_grad;
  const DefaultDevice on_host{DeviceType::cpu};
  std::optional<StreamGuard> on_upload_stream;
  if (upload_stream_) on_upload_stream.emplace(*upload_stream_);

  BatchBuffers buffers = upload_stream_ ? take_buffers() : new_buffers();
  Columns columns = collate_(indices, buffers);
  for (Handle& column : columns) {
    if (!options_.device || column->device() == *options_.device) continue;
    const CopyMode mode = options_.pin_memory ? non_blocking : CopyMode::blocking;
    column = copy_to_device("DataLoader", column, *options_.device, mode);
  }
  if (upload_stream_) give_back(std::move(buffers));
  return columns;
}

DEVSEL_INLINE BatchBuffers BatchSource::take_buffers() {
  const std::lock_guard lock{mutex_};
  if (upload_buffers_.empty()) return new_buffers();

  BatchBuffers oldest = std::move(upload_buffers_.front());
  upload_buffers_.erase(upload_buffers_.begin());
  return oldest;
}

DEVSEL_INLINE void BatchSource::give_back(BatchBuffers buffers) {
  const std::lock_guard lock{mutex_};
  upload_buffers_.push_back(std::move(buffers));
}

}  // namespace devsel::detail
