#include <devsel/cluster/cpu/point_block.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

#include "support/catch.hpp"
#include "support/cpu_fixtures.hpp"

namespace devsel::test::cpu_point_block {

using detail::cpu::in_doubt;

TEMPLATE_TEST_CASE(
    "a point gets the centre with the least score unless another is within the slack", "[cpu]",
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

  const T slack = GENERATE(T{0}, T{2});
  const bool has_origin = GENERATE(false, true);
  const std::vector<T> origin = has_origin ? integers(features) : std::vector<T>(features);

  Labels expected;
  for (std::size_t p = 0; p < points; ++p) {
    std::vector<T> scores = biases;
    for (std::size_t i = 0; i < weights.size(); ++i) {
      const std::size_t f = i % features;
      scores[i / features] += weights[i] * (block[(f * points) + p] - origin[f]);
    }
    const auto least = std::ranges::min_element(scores);
    const auto close = std::ranges::count_if(scores, [&](T s) { return s <= *least + slack; });
    expected.push_back(close > 1 ? in_doubt : static_cast<std::int32_t>(least - scores.begin()));
  }
  REQUIRE(std::ranges::min(expected) == in_doubt);
  REQUIRE(std::ranges::max(expected) > 0);

  for (const detail::cpu::Isa isa : cpu_fixtures::supported_isas()) {
    Labels labels(points, -2);
    std::vector<T> shifted(block.size());
    CAPTURE(to_string(isa), slack, has_origin);
    CHECK(detail::cpu::least_scores<T>(
        isa, {labels.data(), block.data(), block.data(), weights.data(), biases.data(), centers,
              features, slack, has_origin ? origin.data() : nullptr, shifted.data()}));
    CHECK(labels == expected);
  }
}

TEMPLATE_TEST_CASE("a block reports a doubt at any one of its points", "[cpu]", float, double) {
  using T = TestType;
  constexpr std::size_t points = detail::cpu::block_points<T>;
  const std::vector<T> weights = {1, 2, 3, 4};
  const std::vector<T> biases(4);

  for (const detail::cpu::Isa isa : cpu_fixtures::supported_isas()) {
    // The scores tie at zero. In the last round, that point is outside the block.
    for (std::size_t tied = 0; tied <= points; ++tied) {
      std::vector<T> block(points + 1, -1);
      block[tied] = 0;
      std::vector<detail::cpu::LaneIndex<T>> labels(points);
      CAPTURE(to_string(isa), tied);
      CHECK(detail::cpu::least_scores<T>(isa, {labels.data(), block.data(), block.data(),
                                               weights.data(), biases.data(), 4, 1, 0}) ==
            (tied < points));
    }
  }
}

}  // namespace devsel::test::cpu_point_block
