#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include <devsel/runtime/streams/access.hpp>
#include <devsel/runtime/streams/timeline.hpp>

namespace devsel::detail {

/// The work that streams have queued on one piece of memory. A read must wait for earlier writes,
/// and a write for all earlier uses. Thread-safe.
class PendingWork {
 public:
  /// Makes `stream` wait for conflicting work on other streams. Call it before queueing work.
  void order(Timeline& stream, Access access) {
    const std::lock_guard lock{mutex_};
    for (Use& use : uses_) {
      if (use.stream != &stream) stream.follow(*use.stream, use.conflict_with(access));
    }
    (void)use_by(stream);
  }

  /// Records a use of the memory. Call it after `order` and after queueing the work; it then never
  /// allocates, so it is safe in a destructor.
  void record_use(Timeline& stream, Ticket ticket, Access access) {
    const std::lock_guard lock{mutex_};
    use_by(stream).extend(access == Access::write ? ticket : 0, ticket);
  }

  /// Records that the user is about to queue their own work on `stream`, through a raw pointer.
  void expose_to(Timeline& stream) {
    order(stream, Access::write);
    const std::lock_guard lock{mutex_};
    use_by(stream).lend_to(std::this_thread::get_id());
  }

  /// Blocks until the host may access the memory.
  void wait(Access access) {
    const std::lock_guard lock{mutex_};
    for (Use& use : uses_) use.stream->wait(use.conflict_with(access));
  }

  /// Whether any stream has used the memory since is_finished() last returned true.
  bool any() {
    const std::lock_guard lock{mutex_};
    return !uses_.empty();
  }

  bool is_finished() {
    const std::lock_guard lock{mutex_};
    for (Use& use : uses_) {
      if (!use.stream->has_reached(use.conflict_with(Access::write))) return false;
    }
    uses_.clear();
    return true;
  }

  /// Call when the memory is freed. Records events on the streams other than `owner`, so that the
  /// next allocation, on `owner`, waits only for these uses and not for later work.
  void close(const Timeline* owner) {
    const std::lock_guard lock{mutex_};
    for (Use& use : uses_) {
      (void)use.conflict_with(Access::write);
      use.borrower.reset();
    }
    for (Use& use : uses_) {
      if (use.stream != owner) use.stream->mark(use.conflict_with(Access::write));
    }
  }

  /// Calls `visit(stream)` for each stream that has written the memory.
  template <class Visit>
  void for_each_writer(Visit visit) {
    const std::lock_guard lock{mutex_};
    for (const Use& use : uses_) {
      if (use.last_write != 0) visit(*use.stream);
    }
  }

  /// Adds the pending work of `other`, when blocks are split or merged. Neither may be in use.
  void inherit(const PendingWork& other) {
    for (const Use& theirs : other.uses_) {
      Use& ours = use_by(*theirs.stream);
      ours.extend(theirs.last_write, theirs.last_use);
    }
  }

 private:
  struct Use {
    Timeline* stream;
    Ticket last_write = 0;
    Ticket last_use = 0;

    /// The thread that may be about to use a raw pointer; a default id if there are several.
    std::optional<std::thread::id> borrower = {};

    void lend_to(std::thread::id thread) {
      borrower = borrower.value_or(thread) == thread ? thread : std::thread::id{};
    }

    void extend(Ticket write, Ticket use) {
      if (write > last_write) last_write = write;
      if (use > last_use) last_use = use;
    }

    /// The ticket on this stream that `access` must wait for.
    Ticket conflict_with(Access access) {
      // We cannot see the user's own launches, so assume that everything queued on the stream wrote
      // here. The launch is known to be queued only when the borrowing thread calls us again.
      if (borrower) last_write = last_use = stream->advance();
      if (borrower == std::this_thread::get_id()) borrower.reset();
      return access == Access::write ? last_use : last_write;
    }
  };

  Use& use_by(Timeline& stream) {
    for (Use& use : uses_) {
      if (use.stream == &stream) return use;
    }
    return uses_.emplace_back(Use{&stream});
  }

  std::mutex mutex_;
  std::vector<Use> uses_;
};

}  // namespace devsel::detail
