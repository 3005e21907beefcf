#pragma once

#include <cstdint>
#include <optional>

#include <devsel/core/device.hpp>

namespace devsel {
namespace data {

/// Which part of each epoch this process loads, divided as by PyTorch's DistributedSampler. `index`
/// is the rank, and `count` the number of replicas.
struct Shard {
  int index = 0;
  int count = 1;
};

struct LoaderOptions {
  std::int64_t batch_size = 1;
  bool shuffle = false;
  bool drop_last = false;
  int num_workers = 0;      ///< Threads that load batches. With 0, the calling thread loads them.
  int prefetch = 2;         ///< How many batches each worker may load in advance.
  bool pin_memory = false;  ///< Gather into pinned memory, so that uploads do not block.

  std::optional<Device> device = {};       ///< Where batches arrive; by default, where samples are.
  std::optional<std::uint64_t> seed = {};  ///< By default, drawn from manual_seed's sequence.

  Shard shard = {};  ///< All shards need one order, so with several the default seed is 0.
};

}  // namespace data

namespace detail {

void check_loader_options(const data::LoaderOptions& options);

}  // namespace detail
}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/data/loader_options-inl.hpp>
#endif
