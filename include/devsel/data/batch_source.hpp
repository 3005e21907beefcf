#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include <devsel/data/collate.hpp>
#include <devsel/data/loader_options.hpp>
#include <devsel/data/prefetcher.hpp>
#include <devsel/runtime/streams/stream.hpp>

namespace devsel::detail {

/// The part of a DataLoader that does not depend on its dataset's type. It outlives the loader for
/// as long as an iterator needs it.
class BatchSource : public std::enable_shared_from_this<BatchSource> {
 public:
  using Collate = std::function<Columns(std::span<const std::int64_t>, BatchBuffers&)>;

  BatchSource(std::int64_t samples, const data::LoaderOptions& options, Collate collate);

  /// The number of batches in an epoch.
  std::int64_t size() const;

  /// Starts to make one epoch's batches.
  std::unique_ptr<Prefetcher> start(std::int64_t epoch);

 private:
  /// How many batches may be prepared before the caller asks for them.
  std::int64_t ahead() const;

  Columns make_batch(std::span<const std::int64_t> indices);

  BatchBuffers new_buffers() const { return BatchBuffers{options_.pin_memory}; }

  /// The buffers whose upload began longest ago. Writing to them waits for that upload to finish,
  /// which keeps the host from running far ahead of the GPU.
  BatchBuffers take_buffers();

  void give_back(BatchBuffers buffers);

  std::int64_t samples_;
  data::LoaderOptions options_;
  Collate collate_;
  std::optional<Stream> upload_stream_;

  std::mutex mutex_;
  std::vector<BatchBuffers> upload_buffers_;  ///< Staging buffers, which the user never sees.
};

}  // namespace devsel::detail

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/data/batch_source-inl.hpp>
#endif
