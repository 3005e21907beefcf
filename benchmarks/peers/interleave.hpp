#pragma once

// Compares two functions on a machine whose speed drifts. They take turns in short samples, and
// each pair of neighbouring samples gives one ratio, from which the drift cancels.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <ctime>
#include <functional>
#include <thread>
#include <utility>
#include <vector>

namespace peers {

struct Quartiles {
  double lower;
  double median;
  double upper;
};

inline Quartiles quartiles(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  const std::size_t last = values.size() - 1;
  return {values[last / 4], (values[last / 2] + values[last - last / 2]) / 2,
          values[last - last / 4]};
}

using Work = std::function<void()>;

inline double seconds_per_call(const Work& work, int calls) {
  const auto start = std::chrono::steady_clock::now();
  for (int call = 0; call < calls; ++call) work();
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  return elapsed.count() / calls;
}

/// A library's idle workers spin for a while, and would take CPUs from the other library's.
/// Gives up after a second, as some can be told to spin for ever.
inline void wait_for_workers_to_sleep() {
  // Other threads' CPU time may be counted only at a timer tick, which can be 10 ms away.
  for (int attempt = 0; attempt < 100; ++attempt) {
    const std::clock_t before = std::clock();
    std::this_thread::sleep_for(std::chrono::milliseconds{10});
    if (std::clock() - before < CLOCKS_PER_SEC / 1000) return;
  }
}

/// One side of a comparison.
class Contender {
 public:
  explicit Contender(Work work) : work_{std::move(work)} {
    work_();
    calls_ = static_cast<int>(std::ceil(sample_seconds / seconds_per_call(work_, 1)));
  }

  /// Seconds per call. Short work first refills the caches and wakes its workers, untimed.
  double sample() {
    if (calls_ > 1) seconds_per_call(work_, calls_ / 2);
    samples_.push_back(seconds_per_call(work_, calls_));
    return samples_.back();
  }

  double median_seconds() const { return quartiles(samples_).median; }

 private:
  static constexpr double sample_seconds = 2e-3;

  Work work_;
  int calls_;
  std::vector<double> samples_;
};

struct Comparison {
  double our_seconds;
  double peer_seconds;
  Quartiles speedup;  ///< The peer's time over ours.
};

inline Comparison compare(const Work& our_work, const Work& peer_work, bool is_threaded) {
  constexpr std::size_t min_rounds = 5;
  constexpr std::chrono::milliseconds min_duration{100};

  Contender ours{our_work};
  Contender peer{peer_work};

  // The order alternates, so that neither side always goes first.
  std::vector<double> speedups;
  const auto deadline = std::chrono::steady_clock::now() + min_duration;
  while (speedups.size() < min_rounds || std::chrono::steady_clock::now() < deadline) {
    const bool peer_leads = speedups.size() % 2 == 0;
    const double first = (peer_leads ? peer : ours).sample();
    if (is_threaded) wait_for_workers_to_sleep();
    const double second = (peer_leads ? ours : peer).sample();
    speedups.push_back(peer_leads ? first / second : second / first);
  }
  return {ours.median_seconds(), peer.median_seconds(), quartiles(speedups)};
}

}  // namespace peers
