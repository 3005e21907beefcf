#include <devsel/ops/pooling/cpu/max_pool.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <random>
#include <vector>

#include "support/catch.hpp"
#include "support/cpu_fixtures.hpp"

namespace devsel::test::cpu_max_pool {

// The rule for one window is compared with PyTorch in ops/pooling_test.cpp.
TEMPLATE_TEST_CASE("pooling by vectors picks what pooling one window does", "[cpu]", float,
                   double) {
  using T = TestType;
  std::mt19937 random{5};
  const auto from = [&](std::int64_t least, std::int64_t most) {
    return least + (static_cast<std::int64_t>(random()) % (most - least + 1));
  };
  const auto any_axis = [&](std::int64_t most_inputs) {
    const std::int64_t kernel = from(1, 4);
    detail::SlidingAxis axis{from(7, most_inputs),   0, kernel, from(1, 3), from(0, kernel / 2),
                             from(0, 3) == 0 ? 2 : 1};
    axis.outputs = ((axis.inputs + (2 * axis.padding) - axis.reach()) / axis.stride) + 1;
    return axis;
  };

  // Few values, so that there are many ties.
  constexpr T inf = detail::math::infinity<T>;
  constexpr T palette[] = {-inf, -inf, -inf, -1, 0, 0, 1, 1, 2, inf, detail::math::quiet_nan<T>};

  for (int round = 0; round < 150; ++round) {
    const detail::SlidingWindows windows{any_axis(9), any_axis(70)};
    const detail::PlaneStack pixels = output_stack(3, windows);
    std::vector<T> in(static_cast<std::size_t>(3 * windows.inputs()));
    for (T& value : in) value = palette[random() % std::size(palette)];

    std::vector<T> out(static_cast<std::size_t>(pixels.size()));
    std::vector<std::int64_t> winners(out.size());
    const detail::MaxPool<detail::SlidingAxis, T> kernel{out.data(), winners.data(), in.data(), 3,
                                                         windows};
    const auto outcome = [&] {
      std::vector<std::int64_t> all = winners;
      for (const double value : out) all.push_back(std::bit_cast<std::int64_t>(value));
      return all;
    };
    for (std::int64_t i = 0; i < pixels.size(); ++i) kernel.compute(pixels.at(i));
    const std::vector<std::int64_t> expected = outcome();

    for (const detail::cpu::Isa isa : cpu_fixtures::supported_isas()) {
      out.assign(out.size(), -7);
      winners.assign(out.size(), -7);
      // The last plane goes first, as another thread's might, and must not then be overwritten.
      for (const detail::AxisRange planes : {detail::AxisRange{2, 3}, detail::AxisRange{0, 2}}) {
        detail::cpu::vectorized(isa, [=] { detail::cpu::MaxPooler<T>{kernel, planes}.run(); });
      }
      CAPTURE(round, to_string(isa));
      REQUIRE((outcome() == expected));
    }
  }
}

}  // namespace devsel::test::cpu_max_pool
