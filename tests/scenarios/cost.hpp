#pragma once

#include "simulator/control.hpp"
#include "support/device.hpp"

namespace devsel::test {

/// What `work` asks of cuda:1.
template <class Work>
sim::Counters cost_of(Work work) {
  cuda::synchronize("cuda:1");
  sim::configure(&sim::Settings::count_traffic, true);
  sim::reset_counters();

  (void)work();
  cuda::synchronize("cuda:1");
  sim::configure(&sim::Settings::count_traffic, false);
  return sim::counters();
}

}  // namespace devsel::test
