#pragma once

#include <cstdio>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "interleave.hpp"
#include "worker.hpp"

namespace peers {

struct Options {
  int threads = 1;
  std::string only;  ///< Runs only the cases whose names contain this.
  std::string data;
  std::string libtorch_worker;
  std::string pytorch_worker;
  std::string python;
};

/// A library as it comes, and with the settings that suit it best.
struct Peer {
  Worker plain;
  Worker tuned;
};

/// What the cases share: the options, the other processes, and the way a row is measured and shown.
class Arena {
 public:
  explicit Arena(const Options& chosen)
      : options{chosen},
        libtorch{peer({chosen.libtorch_worker}, chosen.data)},
        pytorch{peer({chosen.python, chosen.pytorch_worker}, chosen.data)} {}

  bool wants(const std::string& name) const { return name.find(options.only) != std::string::npos; }

  Schedule schedule() const { return {.is_threaded = options.threads > 1}; }

  /// Prints one row: `ours` against the case of the same name in both forms of `theirs`.
  void run(const std::string& name, const Work& ours, Peer& theirs) const {
    run(name, {in_this_process("devsel", ours), theirs.plain.contender(name),
               theirs.tuned.contender(name)});
  }

  /// Prints one row: the first contender against each of the others.
  std::vector<Comparison> run(const std::string& name,
                              const std::vector<Contender>& contenders) const {
    std::vector<Comparison> results = compare(contenders, schedule());

    fmt::print("{:<24} {:>9}", name, duration(results[0].our_seconds));
    for (const Comparison& result : results) {
      fmt::print("   {} {:>9} {:<20}", result.peer, duration(result.peer_seconds),
                 ratio(result.speedup));
    }
    fmt::print("\n");
    std::fflush(stdout);
    return results;
  }

  static std::string ratio(const Quartiles& speedup) {
    return fmt::format("{:.2f} ({:.2f}–{:.2f})", speedup.median, speedup.lower, speedup.upper);
  }

  /// Both forms of the worker that `command` starts, with its input in `folder`.
  Peer peer(std::vector<std::string> command, const std::string& folder) const {
    command.insert(command.end(), {std::to_string(options.threads), folder});

    // malloc then keeps what is freed, in huge pages, in place of faulting every result in anew.
    std::vector<std::string> tuned{"env",
                                   "GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.mmap_max=0:"
                                   "glibc.malloc.trim_threshold=4294967296"};
    tuned.insert(tuned.end(), command.begin(), command.end());
    tuned.emplace_back("--tuned");
    return {Worker{command}, Worker{tuned}};
  }

  const Options options;
  Peer libtorch;
  Peer pytorch;

 private:
  static std::string duration(double seconds) {
    if (seconds < 1e-6) return fmt::format("{:.3g} ns", seconds * 1e9);
    if (seconds < 1e-3) return fmt::format("{:.3g} µs", seconds * 1e6);
    return seconds < 1 ? fmt::format("{:.3g} ms", seconds * 1e3) : fmt::format("{:.3g} s", seconds);
  }
};

// Each prints the rows of one family of cases.
void compare_products(Arena& arena);
void compare_elementwise(Arena& arena);
void compare_training(Arena& arena);
void compare_models(Arena& arena);
void compare_exported(Arena& arena);
void compare_frozen(Arena& arena);
void compare_layers(Arena& arena);
void compare_clustering(Arena& arena);
void compare_generation(Arena& arena);

}  // namespace peers
