#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <vector>

#include <devsel/runtime/backend.hpp>

namespace devsel::detail {

/// The sequence number of a piece of work in its stream. Zero means no work.
using Ticket = std::uint64_t;

/// A CUDA stream whose work is numbered, so that any piece of it can later be queried or waited
/// for. Events are recorded only when another stream or a query needs one. Timelines are reused and
/// never destroyed, so pointers to them stay valid. Thread-safe.
class Timeline {
 public:
  Timeline(Backend& backend, NativeStream stream) : backend_{backend}, stream_{stream} {}

  Backend& backend() const { return backend_; }
  NativeStream native() const { return stream_; }

  /// Returns a new ticket, which covers everything queued so far. Call it after queueing work.
  Ticket advance() { return ++last_ticket_; }

  /// No work that is queued from now on has an earlier ticket than this.
  Ticket next_ticket() const { return last_ticket_ + 1; }

  /// Records an event now, unless one already covers `ticket`, so that waiting for `ticket` will
  /// not also wait for later work.
  void mark(Ticket ticket) {
    if (ticket > finished_) (void)marker_covering(ticket);
  }

  /// Makes future work on this stream wait until `other` has reached `ticket`.
  void follow(Timeline& other, Ticket ticket) {
    if (&other == this || ticket == 0) return;
    record_use_of(other, ticket);
    if (has_waited_for(other, ticket) || ticket <= other.finished_) return;

    const Marker marker = other.marker_covering(ticket);
    backend_.wait(stream_, marker.event);

    const std::lock_guard lock{mutex_};
    raise(dependency_on(other).waited, marker.ticket);
  }

  /// The latest work of `other` whose results this stream has used, directly or through others.
  Ticket latest_used(const Timeline& other) {
    const std::lock_guard lock{mutex_};
    for (const Dependency& dependency : dependencies_) {
      if (dependency.timeline == &other) return dependency.used;
    }
    return 0;
  }

  bool has_reached(Ticket ticket) {
    if (ticket <= finished_) return true;

    const Marker marker = marker_covering(ticket);
    if (!backend_.query(marker.event)) return false;
    finish(marker.ticket);
    return true;
  }

  /// Blocks the host until the stream has reached `ticket`.
  void wait(Ticket ticket) {
    if (ticket <= finished_) return;

    std::unique_lock lock{mutex_};
    const std::optional<Marker> marker = find_marker(ticket);
    lock.unlock();

    if (marker) {
      backend_.synchronize(marker->event);
      finish(marker->ticket);
    } else {
      synchronize();
    }
  }

  void synchronize() {
    const Ticket latest = last_ticket_;
    backend_.synchronize(stream_);
    finish(latest);
  }

 private:
  /// An event that was recorded after the work numbered `ticket`.
  struct Marker {
    Ticket ticket = 0;
    NativeEvent event;
  };

  /// How far this stream depends on another.
  struct Dependency {
    Timeline* timeline;
    Ticket waited = 0;  ///< The latest ticket for which a wait is queued.
    Ticket used = 0;    ///< The latest ticket whose results were used, with or without a wait.
  };

  static void raise(Ticket& ticket, Ticket floor) { ticket = ticket < floor ? floor : ticket; }

  void finish(Ticket ticket) {
    Ticket known = finished_;
    while (known < ticket && !finished_.compare_exchange_weak(known, ticket)) {
    }
  }

  bool has_waited_for(Timeline& other, Ticket ticket) {
    const std::lock_guard lock{mutex_};
    return dependency_on(other).waited >= ticket;
  }

  /// To use a stream's results is also to use whatever that stream has used so far.
  void record_use_of(Timeline& other, Ticket ticket) {
    const std::scoped_lock lock{mutex_, other.mutex_};
    if (dependency_on(other).used >= ticket) return;

    for (const Dependency& theirs : other.dependencies_) {
      raise(dependency_on(*theirs.timeline).used, theirs.used);
    }
    raise(dependency_on(other).used, ticket);
  }

  Dependency& dependency_on(Timeline& other) {
    for (Dependency& dependency : dependencies_) {
      if (dependency.timeline == &other) return dependency;
    }
    return dependencies_.emplace_back(Dependency{&other});
  }

  std::optional<Marker> find_marker(Ticket ticket) const {
    for (std::size_t age = 0; age < markers_.size(); ++age) {
      const Marker& marker = markers_[(oldest_ + age) % markers_.size()];
      if (marker.ticket >= ticket) return marker;
    }
    return std::nullopt;
  }

  // Reusing the oldest marker's event is always safe: whoever needed it just waits a little longer.
  Marker marker_covering(Ticket ticket) {
    const std::lock_guard lock{mutex_};
    if (const auto marker = find_marker(ticket)) return *marker;

    Marker& marker = markers_[oldest_];
    if (marker.event.handle == nullptr) marker.event = backend_.create_event(stream_.device, false);
    const Ticket latest = last_ticket_;
    backend_.record(marker.event, stream_);
    marker.ticket = latest;
    oldest_ = (oldest_ + 1) % markers_.size();
    return marker;
  }

  Backend& backend_;
  NativeStream stream_;
  std::atomic<Ticket> last_ticket_ = 0;
  std::atomic<Ticket> finished_ = 0;

  std::mutex mutex_;
  std::array<Marker, 64> markers_;
  std::size_t oldest_ = 0;
  std::vector<Dependency> dependencies_;
};

}  // namespace devsel::detail
