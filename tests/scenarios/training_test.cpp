#include "simulator/control.hpp"
#include "support/device.hpp"
#include "support/small_training.hpp"

namespace devsel::test::warm_training_test {

TEST_CASE("a warm training step allocates nothing and never blocks the host", "[caching]") {
  SmallTraining training{GENERATE(SmallTraining::Kind::mlp, SmallTraining::Kind::cnn), "cuda:1"};
  for (int epoch = 0; epoch < 2; ++epoch) (void)training.epoch();

  sim::reset_counters();
  for (int epoch = 0; epoch < 3; ++epoch) (void)training.epoch();
  const sim::Counters counted = sim::counters();
  CHECK(counted.launches > 0);
  CHECK(counted.device_allocations + counted.pinned_allocations == 0);
  CHECK(counted.downloads == 0);

  // All that may wait is the loader, for the upload that last used a buffer.
  CHECK(counted.host_waits == counted.calls("cudaEventSynchronize"));
  CHECK(counted.host_waits <= counted.uploads);
}

}  // namespace devsel::test::warm_training_test
