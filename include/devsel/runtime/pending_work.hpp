#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include <devsel/runtime/timeline.hpp>

namespace devsel::detail {

enum class Access : std::uint8_t { read, write };

/// The work that streams have queued on one piece of memory. A reader must follow the writes, and
/// a writer must follow everything. Thread-safe.
class PendingWork {
 public:
  /// Call before queueing work on `stream`.
  void order(Timeline& stream, Access access) {
    const std::lock_guard lock{mutex_};
    for (Use& use : uses_) {
      if (use.stream != &stream) stream.follow(*use.stream, use.conflict_with(access));
    }
    (void)use_by(stream);
  }

  /// Call after queueing it. `order` has made the room, so a destructor may.
  void note(Timeline& stream, Ticket ticket, Access access) {
    const std::lock_guard lock{mutex_};
    use_by(stream).extend(access == Access::write ? ticket : 0, ticket);
  }

  /// The user is about to queue work of their own on `stream`, through a raw pointer.
  void lend(Timeline& stream) {
    order(stream, Access::write);
    const std::lock_guard lock{mutex_};
    use_by(stream).lend_to(std::this_thread::get_id());
  }

  /// Blocks until the host may access the memory.
  void wait(Access access) {
    const std::lock_guard lock{mutex_};
    for (Use& use : uses_) use.stream->wait(use.conflict_with(access));
  }

  /// Whether any stream has used the memory since it was last found finished.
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

  /// The memory has been freed. Lets its next user, on `owner`, wait for these uses and for nothing
  /// after them.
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

  /// Takes on the work of memory that is being split or joined. Neither may be in use.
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

    /// The thread that may be about to use a raw pointer; an id of no thread if there are several.
    std::optional<std::thread::id> borrower = {};

    void lend_to(std::thread::id thread) {
      borrower = borrower.value_or(thread) == thread ? thread : std::thread::id{};
    }

    void extend(Ticket write, Ticket use) {
      if (write > last_write) last_write = write;
      if (use > last_use) last_use = use;
    }

    Ticket conflict_with(Access access) {
      // We cannot see the user's own launches, so assume that all the stream holds wrote here.
      // Only the borrower's own next call shows that its launch is behind it.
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
