#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>
#include <utility>

#include <devsel/core/config.hpp>
#include <devsel/platform/process.hpp>

namespace devsel {
namespace detail {

/// "epoch 1  25% [#####---------------] 5/20  2.5/s  00:06 left"
std::string progress_line(std::string_view label, std::int64_t done, std::int64_t total,
                          double seconds);

}  // namespace detail

namespace data {

/// A range that draws a bar as it is iterated. Make it with `progress`.
template <class Range>
class Progress {
  using Clock = std::chrono::steady_clock;

  template <class Inner>
  struct Iterator {
    Inner inner;
    Progress* bar;

    decltype(auto) operator*() const { return *inner; }
    bool operator==(const auto& end) const { return inner == end; }

    Iterator& operator++() {
      ++inner;
      bar->advance();
      return *this;
    }
  };

 public:
  Progress(Range&& range, std::string label, std::FILE* output)
      : range_{std::forward<Range>(range)},
        label_{std::move(label)},
        terminal_{detail::platform::is_terminal(output) ? output : nullptr} {}

  ~Progress() {
    if (terminal_ != nullptr) std::fputs("\r\033[K", terminal_);
  }

  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  auto begin() {
    done_ = 0;
    started_ = Clock::now();
    draw(started_);
    return Iterator<decltype(range_.begin())>{range_.begin(), this};
  }

  auto end() { return range_.end(); }

 private:
  void advance() {
    ++done_;
    if (terminal_ == nullptr) return;
    const Clock::time_point now = Clock::now();
    if (now - drawn_ >= std::chrono::milliseconds{100} || done_ == total()) draw(now);
  }

  std::int64_t total() const { return static_cast<std::int64_t>(range_.size()); }

  void draw(Clock::time_point now) {
    if (terminal_ == nullptr) return;
    const double seconds = std::chrono::duration<double>{now - started_}.count();
    const std::string line = detail::progress_line(label_, done_, total(), seconds);
    std::fprintf(terminal_, "\r%s\033[K", line.c_str());
    std::fflush(terminal_);
    drawn_ = now;
  }

  Range range_;
  std::string label_;
  std::FILE* terminal_;
  std::int64_t done_ = 0;
  Clock::time_point started_;
  Clock::time_point drawn_;
};

/// Wraps a loader, or any range with a size, in a bar that shows the rate and the time left, and
/// that is wiped when the loop ends. It writes nothing unless `output` is a terminal.
template <class Range>
Progress<Range> progress(Range&& range, std::string label = {}, std::FILE* output = stderr) {
  return {std::forward<Range>(range), std::move(label), output};
}

}  // namespace data
}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/data/progress-inl.hpp>
#endif
