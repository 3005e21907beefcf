#include <devsel/cluster/cpu/point_block.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

#include "support/catch.hpp"
#include "support/cpu_fixtures.hpp"

namespace devsel::test::cpu_point_block {

TEMPLATE_TEST_CASE("each point of a block gets the first centre with the least score", "[cpu]",
                   float, double) {
  using T = TestType;
  using Labels = std::vector<detail::cpu::LaneIndex<T>>;
  constexpr std::size_t points = detail::cpu::block_points<T>;
  constexpr std::size_t centers = 12;
  constexpr std::size_t features = 5;

  // Small integers, so that the sums are exact and many of them tie.
  std::mt19937 random{13};
  const auto integers = [&](std::size_t count) {
    std::vector<T> values(count);
    for (T& value : values) value = static_cast<T>(random() % 5) - 2;
    return values;
  };
  const std::vector<T> block = integers(features * points);
  const std::vector<T> weights = integers(centers * features);
  const std::vector<T> biases = integers(centers);

  Labels expected;
  for (std::size_t p = 0; p < points; ++p) {
    std::vector<T> scores = biases;
    for (std::size_t i = 0; i < weights.size(); ++i) {
      scores[i / features] += weights[i] * block[(i % features * points) + p];
    }
    const auto first_least = std::ranges::min_element(scores) - scores.begin();
    expected.push_back(static_cast<std::int32_t>(first_least));
  }

  for (const detail::cpu::Isa isa : cpu_fixtures::supported_isas()) {
    Labels labels(points, -1);
    detail::cpu::least_scores<T>(isa, {labels.data(), block.data(), block.data(), weights.data(),
                                       biases.data(), centers, features});
    CAPTURE(to_string(isa));
    CHECK(labels == expected);
  }
}

}  // namespace devsel::test::cpu_point_block
