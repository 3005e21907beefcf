#include <devsel/backend/cpu/threads/parallel.hpp>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <mutex>
#include <set>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "support/catch.hpp"
#include "support/cpu_fixtures.hpp"
#include "support/eventually.hpp"

// ThreadSanitizer refuses to start a thread in a child that was forked from several.
#if defined(__SANITIZE_THREAD__)
#define DEVSEL_TEST_THREAD_SANITIZER
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define DEVSEL_TEST_THREAD_SANITIZER
#endif
#endif

namespace devsel::test::cpu_parallel {

using detail::cpu::parallel_for;
using Ranges = std::vector<std::pair<std::int64_t, std::int64_t>>;

inline Ranges ranges_of(std::int64_t count, std::int64_t grain) {
  std::mutex mutex;
  Ranges ranges;
  parallel_for(count, grain, [&](std::int64_t begin, std::int64_t end) {
    const std::lock_guard lock{mutex};
    ranges.emplace_back(begin, end);
  });
  std::sort(ranges.begin(), ranges.end());
  return ranges;
}

/// Runs `body(index)` on `threads` threads at once: none begins until all have arrived.
template <class Body>
void on_every_thread(int threads, Body body) {
  std::atomic<int> arrived{0};
  parallel_for(threads, 1, [&](std::int64_t index, std::int64_t /*end*/) {
    ++arrived;
    if (!eventually([&] { return arrived == threads; })) throw std::logic_error("too few threads");
    body(index);
  });
}

inline std::size_t distinct_threads(int threads) {
  std::vector<std::thread::id> ids(static_cast<std::size_t>(threads));
  on_every_thread(threads, [&](std::int64_t index) {
    ids[static_cast<std::size_t>(index)] = std::this_thread::get_id();
  });
  return std::set(ids.begin(), ids.end()).size();
}

TEST_CASE("parallel_for shares a loop evenly, in ranges of at least the grain", "[cpu][parallel]") {
  const ThreadCount threads{4};

  CHECK(ranges_of(10, 1) == Ranges{{0, 3}, {3, 6}, {6, 8}, {8, 10}});
  CHECK(ranges_of(10, 3) == Ranges{{0, 4}, {4, 7}, {7, 10}});
  CHECK(ranges_of(10, 5) == Ranges{{0, 5}, {5, 10}});
  CHECK(ranges_of(9, 5) == Ranges{{0, 9}});
  CHECK(ranges_of(3, 5) == Ranges{{0, 3}});
  CHECK(ranges_of(2, 0) == Ranges{{0, 1}, {1, 2}});
  CHECK(ranges_of(1, 0) == Ranges{{0, 1}});
  CHECK(ranges_of(0, 1).empty());
}

TEST_CASE("parallel_for does not overflow on the largest counts", "[cpu][parallel]") {
  constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
  const ThreadCount threads{2};

  CHECK(ranges_of(most, 1) == Ranges{{0, most / 2 + 1}, {most / 2 + 1, most}});
  CHECK(ranges_of(most, most) == Ranges{{0, most}});
}

TEST_CASE("the pool follows set_num_threads up and down", "[cpu][parallel]") {
  for (const int count : {2, 5, 1, 3}) {
    const ThreadCount threads{count};
    CHECK(ranges_of(100, 1).size() == static_cast<std::size_t>(count));
    CHECK(distinct_threads(count) == static_cast<std::size_t>(count));
  }
}

TEST_CASE("workers that have gone to sleep are woken", "[cpu][parallel]") {
  const ThreadCount threads{3};
  for (int round = 0; round < 3; ++round) {
    std::this_thread::sleep_for(std::chrono::milliseconds{5});
    CHECK(distinct_threads(3) == 3);
  }
}

TEST_CASE("a nested parallel_for runs whole on its own thread", "[cpu][parallel]") {
  const ThreadCount threads{3};
  std::vector<Ranges> inner(3);
  on_every_thread(3,
                  [&](std::int64_t i) { inner[static_cast<std::size_t>(i)] = ranges_of(90, 1); });

  for (const Ranges& ranges : inner) CHECK(ranges == Ranges{{0, 90}});
}

TEST_CASE("a caller does not wait for a pool that another holds", "[cpu][parallel]") {
  const ThreadCount threads{2};
  Ranges ranges;
  on_every_thread(2, [&](std::int64_t index) {
    if (index == 0) std::thread{[&] { ranges = ranges_of(90, 1); }}.join();
  });

  CHECK(ranges == Ranges{{0, 90}});
}

TEST_CASE("concurrent callers each have every index visited once", "[cpu][parallel]") {
  constexpr int rounds = 500;
  const ThreadCount threads{3};

  std::vector<std::vector<int>> visits(4, std::vector<int>(64));
  std::vector<std::thread> callers;
  callers.reserve(visits.size());
  for (std::vector<int>& own : visits) {
    callers.emplace_back([counts = own.data()] {
      for (int round = 0; round < rounds; ++round) {
        parallel_for(64, 1, [&](std::int64_t begin, std::int64_t end) {
          for (std::int64_t i = begin; i < end; ++i) ++counts[i];
        });
      }
    });
  }
  for (std::thread& caller : callers) caller.join();

  for (const std::vector<int>& own : visits) CHECK(own == std::vector<int>(64, rounds));
}

TEST_CASE("the first range's exception reaches the caller, after all have ended",
          "[cpu][parallel]") {
  const ThreadCount threads{3};
  const int first_to_throw = GENERATE(0, 1, 2);

  std::atomic<int> ended{0};
  const auto body = [&](std::int64_t index) {
    if (index == 2) std::this_thread::sleep_for(std::chrono::milliseconds{2});
    ++ended;
    if (index >= first_to_throw) throw ShapeError("range " + std::to_string(index));
  };

  CHECK_ERROR(ShapeError, "range " + std::to_string(first_to_throw), on_every_thread(3, body));
  CHECK(ended == 3);
  CHECK(distinct_threads(3) == 3);
}

#if !defined(DEVSEL_TEST_THREAD_SANITIZER) && !defined(_WIN32)

TEST_CASE("a forked child starts workers of its own", "[cpu][parallel][fork]") {
  const ThreadCount threads{3};
  REQUIRE(distinct_threads(3) == 3);

  CHECK(holds_in_child([] { return distinct_threads(3) == 3; }));
  CHECK(distinct_threads(3) == 3);
}

TEST_CASE("a child forked while another thread holds the pool can use it",
          "[cpu][parallel][fork]") {
  const ThreadCount threads{2};
  std::atomic<bool> is_held{false};
  std::atomic<bool> may_end{false};
  std::thread holder{[&] {
    on_every_thread(2, [&](std::int64_t /*index*/) {
      is_held = true;
      eventually([&] { return may_end.load(); });
    });
  }};

  CHECK(eventually([&] { return is_held.load(); }));
  CHECK(holds_in_child([] { return distinct_threads(2) == 2; }));
  may_end = true;
  holder.join();
}

#endif

}  // namespace devsel::test::cpu_parallel
