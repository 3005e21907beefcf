#include <devsel/ops/convolution/cpu.hpp>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <random>
#include <vector>

#include "support/catch.hpp"
#include "support/cpu_fixtures.hpp"

namespace devsel::test::cpu_convolution {

using detail::ConvolutionPlan;
using detail::SlidingAxis;

SlidingAxis axis(std::int64_t inputs, std::int64_t kernel, std::int64_t stride = 1,
                 std::int64_t padding = 0, std::int64_t dilation = 1) {
  const std::int64_t room = inputs + (2 * padding) - (dilation * (kernel - 1)) - 1;
  return {inputs, room < 0 ? 0 : (room / stride) + 1, kernel, stride, padding, dilation};
}

/// Calls `visit(output, input, weight)` with the offsets of each term of the definition.
template <class Visit>
void for_each_term(const ConvolutionPlan& plan, Visit visit) {
  const auto& [rows, columns] = plan.windows;
  const detail::PlaneStack outputs = output_stack(plan.batch * plan.out_channels, plan.windows);

  for (std::int64_t output = 0; output < outputs.size(); ++output) {
    const detail::Pixel pixel = outputs.at(output);
    const std::int64_t filter = pixel.plane % plan.out_channels;
    const std::int64_t first_plane = (pixel.plane / plan.out_channels * plan.in_channels) +
                                     (filter / plan.group_filters() * plan.group_channels());

    for (std::int64_t tap = 0; tap < plan.taps(); ++tap) {
      const std::int64_t y = rows.input_at(pixel.row, tap / columns.kernel);
      const std::int64_t x = columns.input_at(pixel.column, tap % columns.kernel);
      if (!rows.contains(y) || !columns.contains(x)) continue;

      for (std::int64_t channel = 0; channel < plan.group_channels(); ++channel) {
        visit(output, ((((first_plane + channel) * rows.inputs) + y) * columns.inputs) + x,
              (filter * plan.group_depth()) + (channel * plan.taps()) + tap);
      }
    }
  }
}

/// The operands are small integers, so every order of summing gives exactly the same result.
template <class T>
void check_against_definition(const ConvolutionPlan& plan, std::mt19937& random) {
  const auto integers = [&](std::int64_t count) {
    std::vector<T> values(static_cast<std::size_t>(count));
    for (T& value : values) value = static_cast<T>(random() % 9) - 4;
    return values;
  };
  const std::vector<T> in = integers(plan.batch * plan.input_size());
  const std::vector<T> weight = integers(plan.weight_size());
  const std::vector<T> grad = integers(plan.batch * plan.output_size());

  std::vector<T> out(grad.size());
  std::vector<T> in_grad(in.size());
  std::vector<T> weight_grad(weight.size());
  for_each_term(plan, [&](std::int64_t o, std::int64_t i, std::int64_t w) {
    out.begin()[o] += in.begin()[i] * weight.begin()[w];
    in_grad.begin()[i] += grad.begin()[o] * weight.begin()[w];
    weight_grad.begin()[w] += grad.begin()[o] * in.begin()[i];
  });

  for (const detail::cpu::Isa isa : cpu_fixtures::supported_isas()) {
    const auto gives = [&](const std::vector<T>& expected, auto kernel) {
      std::vector<T> chosen(expected.size(), std::numeric_limits<T>::quiet_NaN());
      kernel.out = chosen.data();
      if (std::same_as<T, float> && detail::cpu::suits_winograd(plan)) {
        return detail::cpu::try_winograd(kernel) && chosen == expected;
      }

      std::vector<T> direct(expected.size(), std::numeric_limits<T>::quiet_NaN());
      std::vector<T> unfolded = direct;
      kernel.out = direct.data();
      detail::cpu::convolve_direct(kernel, detail::cpu::PlaneLayout{plan.windows}, isa);
      kernel.out = unfolded.data();
      detail::cpu::convolve_unfolded(kernel, isa);
      if (direct != expected || unfolded != expected) return false;
      if (!detail::cpu::is_depthwise(plan)) return true;

      std::vector<T> depthwise(expected.size(), std::numeric_limits<T>::quiet_NaN());
      kernel.out = depthwise.data();
      detail::cpu::convolve_depthwise(kernel, detail::cpu::PlaneLayout{plan.windows}, isa);
      return depthwise == expected;
    };
    CAPTURE(to_string(isa));
    REQUIRE(gives(out, detail::Convolve<T>{nullptr, in.data(), weight.data(), plan}));
    REQUIRE(gives(in_grad,
                  detail::ConvolveInputGradient<T>{nullptr, grad.data(), weight.data(), plan}));
    REQUIRE(gives(weight_grad,
                  detail::ConvolveWeightGradient<T>{nullptr, grad.data(), in.data(), plan}));
  }
}

TEMPLATE_TEST_CASE("a convolution follows its definition for any windows", "[cpu]", float, double) {
  std::mt19937 random{11};
  const auto from = [&](std::int64_t least, std::int64_t most) {
    return least + (static_cast<std::int64_t>(random()) % (most - least + 1));
  };
  const auto any_axis = [&] {
    const std::int64_t sizes[] = {from(1, 19), from(1, 4), from(1, 4), from(0, 5), from(1, 6)};
    SlidingAxis result = axis(sizes[0], sizes[1], sizes[2], sizes[3], sizes[4]);
    // Uneven padding gives more windows, and a transposed convolution's output_padding fewer.
    result.outputs = detail::larger(result.outputs + from(-1, 1), 0);
    return result;
  };

  for (int round = 0; round < 300; ++round) {
    const std::int64_t groups = from(1, 2);
    const ConvolutionPlan plan{
        from(1, 2), groups * from(1, 7), groups * from(1, 7), groups, {any_axis(), any_axis()}};
    CAPTURE(round);
    if (plan.output_size() > 0) check_against_definition<TestType>(plan, random);

    const ConvolutionPlan depthwise{2, 3, 3, 3, plan.windows};
    if (plan.output_size() > 0) check_against_definition<TestType>(depthwise, random);
  }
}

TEMPLATE_TEST_CASE("a convolution is right across the edges of its blocks", "[cpu]", float,
                   double) {
  std::mt19937 random{12};
  const ConvolutionPlan plans[] = {
      {1, 2, 3, 1, {axis(37, 3, 1, 1), axis(41, 3, 1, 1)}},  // Several bands and depths.
      {1, 1, 2, 1, {axis(2, 2), axis(2500, 3, 1, 2)}},       // A row that is longer than a band.
      {1, 3, 166, 1, {axis(4, 2), axis(5, 2)}},              // Several panels of filters.
      {1, 700, 2, 1, {axis(15, 1), axis(17, 1)}},            // Bands that the cache limits.
      {2, 8, 6, 2, {axis(33, 3, 2, 1), axis(34, 4, 2, 1)}},  // Packed weights for several planes.
      {1, 2, 2, 2, {axis(70, 7, 1, 3), axis(61, 5, 1, 2)}},  // Depthwise, with long runs of taps.
      {1, 2, 2, 2, {axis(45, 5, 2, 2), axis(47, 3, 2, 1)}},  // Depthwise, with two runs at once.
      {1, 2, 2, 2, {axis(1, 1), axis(300, 31, 1, 15)}},      // Depthwise, along one row.
      {1, 1400, 2, 1, {axis(1, 1), axis(1027, 3)}},          // A last band of one output.
      {37, 2, 2, 2, {axis(3, 2), axis(3, 2)}},               // Several images in each part.
      {1, 1, 1, 1, {axis(3, 3, 1, 900'000, 900'000), axis(3, 3, 1, 900'000, 900'000)}}};

  for (const ConvolutionPlan& plan : plans) {
    CAPTURE(&plan - plans);
    check_against_definition<TestType>(plan, random);
  }
}

TEST_CASE("Winograd's method is exact on small integers", "[cpu]") {
  std::mt19937 random{13};
  const ConvolutionPlan plans[] = {
      {17, 24, 24, 1, {axis(7, 3, 1, 1), axis(6, 3, 1, 1)}},  // Several images in a block.
      {1, 17, 70, 1, {axis(25, 3), axis(26, 3)}},  // Several blocks, and a narrow last panel.
      {2, 67, 19, 1, {axis(12, 3, 1, 3), axis(15, 3, 1, 2)}}};  // Windows that are all padding.

  for (const ConvolutionPlan& plan : plans) {
    CAPTURE(&plan - plans);
    REQUIRE(detail::cpu::suits_winograd(plan));
    check_against_definition<float>(plan, random);
  }
}

TEST_CASE("a huge or infinite pixel changes only the windows that hold it", "[cpu]") {
  const ConvolutionPlan plan{1, 24, 24, 1, {axis(24, 3, 1, 1), axis(24, 3, 1, 1)}};
  REQUIRE(detail::cpu::suits_winograd(plan));
  const float odd = GENERATE(0x1p100F, std::numeric_limits<float>::infinity());
  std::vector<float> in(static_cast<std::size_t>(plan.input_size()), 1);
  in[(5 * 24) + 8] = odd;
  const std::vector<float> weight(static_cast<std::size_t>(plan.weight_size()), 1);

  std::vector<float> expected(static_cast<std::size_t>(plan.output_size()));
  for_each_term(plan, [&](std::int64_t o, std::int64_t i, std::int64_t /*w*/) {
    expected.begin()[o] += in.begin()[i];
  });
  std::vector<float> out(expected.size());
  run_on_cpu(detail::Convolve<float>{out.data(), in.data(), weight.data(), plan});
  CHECK(out == expected);
}

TEST_CASE("patches are read in place only where that wastes little", "[cpu]") {
  const auto methods = [](std::int64_t filters, SlidingAxis rows, SlidingAxis columns) {
    const ConvolutionPlan plan{1, 4, filters, 1, {rows, columns}};
    const detail::cpu::PlaneLayout layout{plan.windows};
    const std::vector<float> weight(static_cast<std::size_t>(plan.weight_size()));
    return std::vector<bool>{
        suits_direct(detail::Convolve<float>{{}, {}, {}, plan}, layout),
        suits_direct(detail::ConvolveInputGradient<float>{{}, {}, weight.data(), plan}, layout),
        suits_direct(detail::ConvolveWeightGradient<float>{{}, {}, {}, plan}, layout)};
  };
  using Direct = std::vector<bool>;

  CHECK(methods(64, axis(7, 3, 1, 1), axis(7, 3, 1, 1)) == Direct{true, true, true});
  CHECK(methods(64, axis(224, 7, 2, 3), axis(224, 7, 2, 3)) == Direct{true, true, true});
  CHECK(methods(1, axis(28, 3, 1, 1), axis(28, 3, 1, 1)) == Direct{true, true, false});
  CHECK(methods(64, axis(64, 2, 2), axis(64, 2, 2)) == Direct{true, true, true});
  CHECK(methods(64, axis(28, 1), axis(28, 1)) == Direct{false, false, false});
  CHECK(methods(64, axis(224, 16, 16), axis(224, 16, 16)) == Direct{false, false, false});
  CHECK(methods(64, axis(7, 7), axis(7, 7)) == Direct{false, false, false});
  CHECK(methods(64, axis(100, 3), axis(300, 300)) == Direct{false, false, true});
}

}  // namespace devsel::test::cpu_convolution
