#include <cmath>
#include <cstdint>

#include "ports/gpt.hpp"
#include "support/device.hpp"

namespace devsel::test::mixed_precision_test {

/// The mean over the last quarter of a run.
template <class T>
double final_loss(const example::gpt::Config& config, std::int64_t steps) {
  const std::int64_t averaged = steps / 4;
  manual_seed(0);
  example::gpt::Training<T> training{config, device()};

  double total = 0;
  for (std::int64_t step = 0; step < steps; ++step) {
    const float loss = training.step(step).item();
    if (step >= steps - averaged) total += loss;
  }
  return total / static_cast<double>(averaged);
}

void check_follows_float(const example::gpt::Config& config, std::int64_t steps) {
  const double in_float = final_loss<float>(config, steps);
  const double in_bfloat16 = final_loss<BFloat16>(config, steps);
  const Autocast autocast;
  const double under_autocast = final_loss<float>(config, steps);

  CAPTURE(in_float, in_bfloat16, under_autocast);
  CHECK(in_float < std::log(13));  // That of guessing among the 13 characters in the text.
  CHECK(under_autocast != in_float);
  CHECK(std::abs((in_bfloat16 / in_float) - 1) < 0.02);
  CHECK(std::abs((under_autocast / in_float) - 1) < 0.02);
}

TEST_CASE("a GPT trains in bfloat16 and under Autocast to its float loss") {
  check_follows_float({.context = 32, .width = 64, .layers = 2, .decay_steps = 80}, 100);
}

TEST_CASE("the GPT of the example does so too", "[.][full-size]") {
  check_follows_float({.decay_steps = 980}, 1000);
}

}  // namespace devsel::test::mixed_precision_test
