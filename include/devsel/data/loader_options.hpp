#pragma once

#include <cstdint>
#include <optional>

#include <devsel/core/device.hpp>
#include <devsel/core/format.hpp>

namespace devsel {
namespace data {

/// One of several processes' parts of each epoch, as PyTorch's DistributedSampler deals them out.
struct Shard {
  int index = 0;
  int count = 1;
};

struct LoaderOptions {
  std::int64_t batch_size = 1;
  bool shuffle = false;
  bool drop_last = false;
  int num_workers = 0;      ///< Threads that make batches. With none, the caller does.
  int prefetch = 2;         ///< How many batches each worker may be ahead.
  bool pin_memory = false;  ///< Gather into pinned memory, so that uploads do not block.

  std::optional<Device> device = {};       ///< Where batches arrive; by default, where samples are.
  std::optional<std::uint64_t> seed = {};  ///< By default, drawn from manual_seed's sequence.

  Shard shard = {};  ///< All shards need one order, so with several the default seed is 0.
};

}  // namespace data

namespace detail {

inline void check_loader_options(const data::LoaderOptions& options) {
  const auto require = [](const char* name, std::int64_t value, std::int64_t least) {
    if (value >= least) return;
    fail<Error>("DataLoader: {} must be at least {}, but it is {}", name, least, value);
  };
  require("batch_size", options.batch_size, 1);
  require("num_workers", options.num_workers, 0);
  require("prefetch", options.prefetch, 1);

  const auto [index, count] = options.shard;
  if (index < 0 || index >= count) {
    fail<Error>("DataLoader: there is no shard {} among {}", index, count);
  }
}

}  // namespace detail
}  // namespace devsel
