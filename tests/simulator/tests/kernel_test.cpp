// Threads that work together, the places that a kernel's data can live, and Thrust.

#include <algorithm>
#include <functional>
#include <numeric>

#include "support/catch.hpp"
#include "tests/device/algorithms.hpp"
#include "tests/device/kernels.hpp"
#include "tests/resources.hpp"

namespace devsel::sim::test {
namespace {

/// Of both signs, with repeats, and small enough that no running sum overflows.
std::vector<int> scrambled(int count) {
  std::vector<int> values = ascending(static_cast<std::size_t>(count));
  for (int& value : values) value = (value + 11) * 7919 % 30011 - 15000;
  return values;
}

TEST_CASE_METHOD(FreshMachine, "shuffles, votes, matches and reductions") {
  configure(&Settings::one_lane, GENERATE(false, true));
  const DeviceArray<unsigned> out(std::size_t{32} * collective_count);
  launch(use_collectives, {1, 32}, out);

  std::vector<unsigned> expected;
  for (unsigned lane = 0; lane < 32; ++lane) {
    expected.insert(expected.end(),
                    {lane / 8 * 8 + 3, lane % 16 < 2 ? lane : lane - 2, lane < 27 ? lane + 5 : lane,
                     lane ^ 6, 0x49249249, 1, 0xFU << (lane / 4 * 4), lane / 16 * 16,
                     lane % 2 == 0 ? (lane + 1) * 10 : lane, 496, 9});
  }
  CHECK(out.download() == expected);
}

TEST_CASE_METHOD(FreshMachine, "a block with a partial warp can vote") {
  const DeviceArray<int> out(3);
  launch(vote_in_block, {1, 100}, out);
  CHECK(out.download() == std::vector{25, 0, 1});
}

TEST_CASE_METHOD(FreshMachine, "atomics, including a spin lock") {
  configure(&Settings::one_lane, GENERATE(false, true));
  const DeviceArray<Tallies> tallies(std::vector<Tallies>(1));
  launch(use_atomics, {2, 50}, tallies);

  const Tallies result = tallies.download().front();
  CHECK(result.sum == 4950);
  CHECK(result.minimum == -99);
  CHECK(result.maximum == 94);
  CHECK(result.wrapped == 100 % 7);
  CHECK(result.bits == 0xFFFFF);
  CHECK(result.wide_sum == 100ULL << 33);
  CHECK(result.float_sum == 50);
  CHECK(result.double_sum == 25);
  CHECK(result.locked_count == 100);
  CHECK(result.shared_sum == 200);
}

TEST_CASE_METHOD(FreshMachine, "large parameters can be indexed, changed and passed to functions") {
  Table table = {{}, 3};
  std::iota(std::begin(table.entries), std::end(table.entries), 1LL << 40);
  const DeviceArray<long long> out(40);
  launch(look_up, {1, 40}, table, table, out);

  std::vector<long long> expected(40);
  std::iota(expected.begin(), expected.end(), 3 * (1LL << 40) + 39 + 6);
  CHECK(out.download() == expected);
}

TEST_CASE_METHOD(FreshMachine,
                 "dynamic shared memory lies beside the static kind, and takes async copies") {
  const DeviceArray<int> values(ascending(70, 1));
  launch(reverse_in_dynamic_memory, {1, 70, nullptr, 70 * sizeof(int)}, values);

  const std::vector<int> expected = ascending(70, 2);
  CHECK(values.download() == std::vector(expected.rbegin(), expected.rend()));
}

TEST_CASE_METHOD(FreshMachine, "grids and blocks have three dimensions") {
  const DeviceArray<int> out(720);
  launch(write_coordinates, {{2, 3, 2}, {5, 4, 3}}, out);
  CHECK(out.download() == ascending(720));
}

TEST_CASE_METHOD(FreshMachine, "each device has its own variables, and all share a managed one") {
  const auto counter = [] {
    int value = 0;
    check(cudaMemcpyFromSymbol(&value, counter_symbol(), sizeof value, sizeof value));
    return value;
  };
  const int total = managed_total();

  const int replacement = 20;
  check(cudaMemcpyToSymbol(table_symbol(), &replacement, sizeof replacement, sizeof(int)));
  launch(accumulate, {}, 1);
  CHECK(counter() == 120);

  check(cudaSetDevice(1));
  launch(accumulate, {}, 1);
  CHECK(counter() == 102);
  CHECK(managed_total() == total + 22);
}

TEST_CASE_METHOD(FreshMachine, "Thrust matches the host") {
  const auto [count, one_lane] =
      GENERATE(table<int, bool>({{1, false}, {1000, false}, {20001, false}, {6001, true}}));
  CAPTURE(count, one_lane);
  configure(&Settings::one_lane, one_lane);

  std::vector<int> expected = scrambled(count);
  const DeviceArray<int> values(expected);
  const TestStream stream;

  SECTION("radix sort") {
    radix_sort(values, count, stream);
    std::sort(expected.begin(), expected.end());
    CHECK(values.download() == expected);
  }
  SECTION("merge sort") {
    merge_sort_descending(values, count, stream);
    std::sort(expected.begin(), expected.end(), std::greater{});
    CHECK(values.download() == expected);
  }
  SECTION("scan") {
    inclusive_scan(values, count, stream);
    std::partial_sum(expected.begin(), expected.end(), expected.begin());
    CHECK(values.download() == expected);
  }
  SECTION("transform") {
    negate(values, count, stream);
    for (int& value : expected) value = -value;
    CHECK(values.download() == expected);
  }
  SECTION("reduce") {
    CHECK(reduce(values, count, stream) == std::accumulate(expected.begin(), expected.end(), 0LL));
  }
  SECTION("copy_if") {
    std::erase_if(expected, [](int value) { return value % 2 == 0; });
    const DeviceArray<int> odd(expected.size());
    CHECK(copy_odd(values, count, odd, stream) == std::ssize(expected));
    CHECK(odd.download() == expected);
  }
  CHECK(counters().launches > 0);
}

}  // namespace
}  // namespace devsel::sim::test
