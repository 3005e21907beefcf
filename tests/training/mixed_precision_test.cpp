#include <cmath>
#include <cstdint>
#include <filesystem>
#include <set>
#include <string>

#include "io/files.hpp"
#include "ports/gpt.hpp"
#include "support/device.hpp"

namespace devsel::test::mixed_precision_test {

/// The mean over the last quarter of a run.
template <class T>
double final_loss(const example::gpt::Config& config, const example::Text& text,
                  std::int64_t steps) {
  const std::int64_t averaged = steps / 4;
  manual_seed(0);
  example::gpt::Training<T> training{config, device(), text};

  double total = 0;
  for (std::int64_t step = 0; step < steps; ++step) {
    const float loss = training.step(step).item();
    if (step >= steps - averaged) total += loss;
  }
  return total / static_cast<double>(averaged);
}

/// `guessing` is the loss of a model that has learnt only which characters occur.
void check_follows_float(const example::gpt::Config& config, const example::Text& text,
                         std::int64_t steps, double guessing) {
  const double in_float = final_loss<float>(config, text, steps);
  const double in_bfloat16 = final_loss<BFloat16>(config, text, steps);
  const Autocast autocast;
  const double under_autocast = final_loss<float>(config, text, steps);

  CAPTURE(in_float, in_bfloat16, under_autocast);
  CHECK(in_float < guessing);
  CHECK(under_autocast != in_float);
  CHECK(std::abs((in_bfloat16 / in_float) - 1) < 0.02);
  CHECK(std::abs((under_autocast / in_float) - 1) < 0.02);
}

TEST_CASE("a GPT trains in bfloat16 and under Autocast to its float loss") {
  check_follows_float({.context = 32, .width = 64, .layers = 2, .decay_steps = 80}, {"", device()},
                      100, std::log(13));
}

// It reads the manual. On the sums it learns in leaps, whose timing depends on rounding: float runs
// whose first weights differ by 1e-4 end a fifth apart.
TEST_CASE("the GPT of the example does so too", "[.][full-size]") {
  using Entries = std::filesystem::directory_iterator;
  std::string manual;
  for (const auto& page : std::set<std::filesystem::path>(Entries{file("../docs")}, Entries{})) {
    if (page.extension() == ".md") manual += contents_of(page);
  }
  check_follows_float({.decay_steps = 280}, {TemporaryFolder{}.holding(manual).string(), device()},
                      300, std::log(26));
}

}  // namespace devsel::test::mixed_precision_test
