#pragma once

#include <cstdint>

#include <devsel/core/device.hpp>
#include <devsel/core/format.hpp>
#include <devsel/data/loader_options.hpp>

namespace devsel::detail {

DEVSEL_INLINE void check_loader_options(const data::LoaderOptions& options) {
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

}  // namespace devsel::detail
