#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include "support/op_table.hpp"

namespace devsel::test::sort_test {

using Long = std::int64_t;

constexpr double inf = std::numeric_limits<double>::infinity();
constexpr double nan = std::numeric_limits<double>::quiet_NaN();

TEST_CASE("sorting agrees with PyTorch", "[table]") {
  OpTable table{"ops/sort/reference.txt"};
  const std::vector<Case> small = each_of({{}, {0, 3}, {3, 0}, {1}, {9, 5}, {4, 2, 3}});
  const std::vector<Case> filled = each_of({{3}, {9, 5}, {4, 3, 3}});

  // On a GPU, rows of more than 128 elements take another path.
  table.add<AllTypes>("a.argsort(stable=True)", each_of({{}, {3, 0}, {5, 19}, {2, 131}}),
                      [](const auto& in) { return argsort(in.a); });
  table.add<AllTypes>("a.sort(dim=0, descending=True, stable=True).indices", small,
                      [](const auto& in) { return sort(in.a, 0, true).indices; });
  table.add<Floats>("a.sort(0).values", small, [](const auto& in) { return sort(in.a, 0).values; });

  table.add<Floats>("a.topk(2).values", each_of({{2}, {0, 3}, {4, 7}, {3, 140}}),
                    [](const auto& in) { return topk(in.a, 2).values; });
  table.add<Floats>("a.topk(2, 0, False).indices", filled,
                    [](const auto& in) { return topk(in.a, 2, 0, false).indices; });
  table.add<Floats>("a.topk(0).values", filled,
                    [](const auto& in) { return topk(in.a, 0).values; });
  table.check();
}

TEMPLATE_TEST_CASE("NaN sorts as the greatest, and the two zeros tie", "", float, double) {
  const auto x = make<TestType>({nan, 0.0, inf, -0.0, -inf, -nan, -1e-40, 0.0, 1e-40});
  check_values(argsort(x), {4, 6, 1, 3, 7, 8, 2, 0, 5});
  check_values(argsort(x, -1, true), {0, 5, 2, 8, 1, 3, 7, 6, 4});
  check_values(topk(x, 3).values, {nan, nan, inf});
  check_values(min(x, 0).indices, {0});
  check_values(min(x, 0).values, {nan});
}

TEST_CASE("integers that a double cannot tell apart are sorted") {
  const auto x = make<Long>({INT64_MAX, INT64_MIN + 1, INT64_MAX - 1, INT64_MIN, Long{0}});
  check_values(argsort(x), {3, 1, 4, 2, 0});
}

TEST_CASE("a long sort is stable") {
  std::vector<std::int32_t> values(9001);
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = static_cast<int>(i * 7919 % 601) - 300;

  std::vector<Long> expected(values.size());
  std::iota(expected.begin(), expected.end(), 0);
  std::stable_sort(expected.begin(), expected.end(), [&](Long a, Long b) {
    return values[static_cast<std::size_t>(a)] > values[static_cast<std::size_t>(b)];
  });
  CHECK(argsort(from_vector(values, {-1}, device()), 0, true).to_vector() == expected);
}

TEST_CASE("topk finds the first of the greatest wherever they lie") {
  constexpr int length = 299;
  const std::pair<const char*, int (*)(int)> rows[] = {
      {"scattered, with ties", [](int i) { return i * 7919 % 61; }},
      {"rising", [](int i) { return i; }},
      {"falling", [](int i) { return -i; }},
      {"level", [](int) { return 7; }}};

  for (const auto& row : rows) {
    std::vector<Long> order(length);
    std::iota(order.begin(), order.end(), 0);
    const auto value_at = [&](Long i) {
      return static_cast<float>(row.second(static_cast<int>(i)));
    };

    std::vector<float> values(length);
    std::transform(order.begin(), order.end(), values.begin(), value_at);
    std::stable_sort(order.begin(), order.end(),
                     [&](Long a, Long b) { return value_at(a) > value_at(b); });

    const auto x = from_vector(values, {-1}, device());
    for (const int k : {1, 5, 100, 150, length}) {
      INFO(row.first << ", k = " << k);
      CHECK(topk(x, k).indices.to_vector() == std::vector<Long>(order.begin(), order.begin() + k));
    }
  }
}

TEST_CASE("randperm gives one permutation for a seed, on every device") {
  constexpr Long n = 300;
  manual_seed(5);
  const std::vector<Long> first = randperm(n, device()).to_vector();
  const std::vector<Long> second = randperm(n, device()).to_vector();
  manual_seed(5);
  CHECK(randperm(n, DeviceType::cpu).to_vector() == first);
  CHECK(second != first);

  std::vector<Long> identity(n);
  std::iota(identity.begin(), identity.end(), 0);
  CHECK(std::is_permutation(first.begin(), first.end(), identity.begin()));
  CHECK(randperm(0, device()).shape() == Shape{0});
}

TEST_CASE("randperm makes every order equally likely") {
  manual_seed(1);
  std::vector<int> counts(9);
  for (int draw = 0; draw < 600; ++draw) {
    const std::vector<Long> order = randperm(3, DeviceType::cpu).to_vector();
    ++counts[static_cast<std::size_t>((3 * order[0]) + order[1])];
  }

  // Each of the six is binomial, with mean 100 and deviation 9.1.
  for (const std::size_t order : {1U, 2U, 3U, 5U, 6U, 7U})
    CHECK(std::abs(counts[order] - 100) < 37);
}

TEST_CASE("an order that does not exist is an error") {
  const auto x = counting({2, 3});
  CHECK_ERROR(ShapeError, "topk: k = 4 is out of range for dimension -1 of shape [2, 3]",
              topk(x, 4));
  CHECK_ERROR(ShapeError, "topk: k = -1", topk(x, -1));
  CHECK_ERROR(ShapeError, "sort: dimension 2", sort(x, 2));
  CHECK_ERROR(ShapeError, "randperm: n is -1", randperm(-1, device()));
  CHECK_ERROR(Error, "does not fit in int32", randperm<std::int32_t>(Long{1} << 32, device()));
}

TEMPLATE_TEST_CASE("rows that are too long for one block are sorted stably", "", float, double,
                   std::int32_t, std::int64_t, std::uint8_t, bool) {
  constexpr std::int64_t half = 1030;
  const auto places = arange(2 * half);
  const auto alternating = stack({places % 2, 1 - (places % 2)}).to<TestType>();
  const auto evens = arange(half) * 2;

  check_close(argsort(alternating.to(device()), 1),
              stack({cat({evens, evens + 1}), cat({evens + 1, evens})}));
}

TEST_CASE("topk of a long row keeps the first of equal elements") {
  constexpr std::int64_t length = 4500;
  const std::int64_t k = GENERATE(3, 1024);
  manual_seed(7);
  // In a rising row, every element beats those before it.
  const auto rows = stack({randint(50, {length}), floor_divide(arange(length), 3)});

  const auto found = topk(rows.to(device()), k).indices;
  for (const std::int64_t row : {0, 1}) {
    const std::vector<double> values = values_of(rows[row]);
    std::vector<double> order(values.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater{},
                             [&](double i) { return values[static_cast<std::size_t>(i)]; });
    check_values(found[row], {order.begin(), order.begin() + k});
  }
}

}  // namespace devsel::test::sort_test
