// The layouts on either side of each condition under which a GPU moves packets or tiles.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "support/device.hpp"

namespace devsel::test::access_pattern_test {

/// Views of a [2, 36, 48] tensor.
template <class T>
std::vector<Tensor<T>> views_of(const Tensor<T>& x) {
  return {x.slice(2, 16, 48),                       // Runs of whole packets.
          x.slice(2, 1, 33),                        // They start between packets.
          x.slice(2, 0, 31),                        // They end between packets.
          x.view({2, 64, 27}).slice(2, 0, 16),      // Only the first starts on a packet.
          x.flatten().slice(0, 0, 1027),            // Packets, then single elements.
          x.slice(1, 3, 4).expand({2, 5, 48}),      // A repeated row.
          x.slice(2, 3, 4).expand({2, 36, 16}),     // A repeated column.
          x.transpose(1, 2),                        // Whole and partial tiles.
          x.view({36, 2, 48}).permute({2, 1, 0}),   // The same, around another dimension.
          x.view({2, 576, 3}).permute({0, 2, 1})};  // Too narrow for tiles.
}

/// What a view of `counting` holds, from its strides alone.
template <class T>
std::vector<double> places_of(const Tensor<T>& view) {
  std::vector<double> places;
  for (std::int64_t i = 0; i < view.numel(); ++i) {
    std::int64_t place = handle_of(view)->layout.offset;
    for (std::int64_t d = view.dim() - 1, rest = i; d >= 0; rest /= view.size(d--)) {
      place += rest % view.size(d) * view.stride(d);
    }
    places.push_back(static_cast<double>(static_cast<T>(place)));
  }
  return places;
}

TEMPLATE_TEST_CASE("copies are right in every access pattern", "", std::uint8_t, float, double) {
  const auto x = counting<std::int64_t>({2, 36, 48});
  const Tensor<TestType> source = (sizeof(TestType) == 1 ? x % 256 : x).to<TestType>();

  const auto targets = views_of(zeros<TestType>(x.shape(), device()));
  const auto views = views_of(source);
  for (std::size_t i = 0; i < views.size(); ++i) {
    CAPTURE(i);
    const Tensor<TestType> packed = views[i].clone();
    check_values(packed, places_of(views[i]));

    if (handle_of(targets[i])->layout.may_overlap()) continue;
    check_values(targets[i].copy_(packed), places_of(views[i]));
  }
}

TEMPLATE_TEST_CASE("elementwise ops are right in every access pattern", "", float, double) {
  for (const auto& view : views_of(counting<TestType>({2, 36, 48}))) {
    CAPTURE(view.shape().numel());
    std::vector<double> expected = places_of(view);
    for (std::size_t i = 0; i < expected.size(); ++i) expected[i] -= static_cast<double>(i);
    check_values(view - counting<TestType>(view.shape()), expected);
  }
}

TEMPLATE_TEST_CASE("reductions are right in every access pattern", "", float, double) {
  const std::int64_t length = GENERATE(2, 4, 7, 16, 36, 132);
  const std::int64_t inner = GENERATE(1, 2, 3, 33);
  const std::int64_t start = GENERATE(0, 1);
  CAPTURE(length, inner, start);
  const std::int64_t count = 3 * length * inner;
  const auto x =
      counting<TestType>({start + count}).slice(0, start, start + count).view({3, length, inner});

  std::vector<double> sums;
  for (std::int64_t result = 0; result < 3 * inner; ++result) {
    const std::int64_t first = start + (result / inner * length * inner) + (result % inner);
    const std::int64_t sum = (length * first) + (inner * length * (length - 1) / 2);
    sums.push_back(static_cast<double>(sum));
  }
  check_values(sum(x, 1), sums);
  check_values(argmax(x, 1), std::vector(sums.size(), static_cast<double>(length - 1)));
}

}  // namespace devsel::test::access_pattern_test
