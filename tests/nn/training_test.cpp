#include <vector>

#include "support/device.hpp"
#include "support/small_training.hpp"

namespace devsel::test::training_test {

std::vector<double> losses_of(SmallTraining::Kind kind, Device where) {
  SmallTraining training{kind, where};
  std::vector<double> losses(6);
  for (double& loss : losses) loss = mean(stack(training.epoch())).item();
  return losses;
}

TEST_CASE("small models learn on the device with the CPU's losses") {
  const auto kind = GENERATE(SmallTraining::Kind::mlp, SmallTraining::Kind::cnn);
  const std::vector<double> losses = losses_of(kind, device());
  CHECK(losses.back() < losses.front() / 2);
  check_close(losses, losses_of(kind, "cpu"), {0, 1e-4});
}

}  // namespace devsel::test::training_test
