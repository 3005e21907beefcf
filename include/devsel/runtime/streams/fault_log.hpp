#pragma once

#include <mutex>
#include <new>
#include <vector>

#include <devsel/runtime/memory/host_caches.hpp>
#include <devsel/runtime/streams/fault_error.hpp>
#include <devsel/runtime/streams/timeline.hpp>

namespace devsel::detail {

/// The records in which GPU kernels report bad data. Each stream has its own, so that one thread's
/// error is not thrown in another. They are in pinned memory, so the host can check them after any
/// synchronisation without a copy.
class FaultLog {
 public:
  DEVSEL_SINGLETON static FaultLog& instance() {
    static auto* const log = new FaultLog;
    return *log;
  }

  Fault* record_for(Timeline& stream) {
    const std::lock_guard lock{mutex_};
    for (const Entry& entry : entries_) {
      if (entry.stream == &stream) return entry.fault;
    }

    void* memory = retry_after_emptying_host_caches([&] {
      void* pinned = stream.backend().allocate_pinned(stream.native().device, sizeof(Fault));
      if (pinned == nullptr) throw OutOfMemory("out of memory on the host (pinned)");
      return pinned;
    });
    return entries_.emplace_back(Entry{&stream, new (memory) Fault}).fault;
  }

  /// Throws and clears any error reported on `waited`, or by a kernel whose results it has used.
  void throw_for(Timeline& waited) {
    throw_if([&](const Timeline& stream) {
      return &stream == &waited ? all_work : waited.latest_used(stream);
    });
  }

  void throw_for_device(int device) {
    throw_if(
        [&](const Timeline& stream) { return stream.native().device == device ? all_work : 0; });
  }

 private:
  struct Entry {
    Timeline* stream;
    Fault* fault;
  };

  static constexpr Ticket all_work = ~Ticket{0};

  /// `latest_of(stream)` is the last of that stream's work that concerns the caller.
  template <class Latest>
  void throw_if(Latest latest_of) {
    const std::lock_guard lock{mutex_};
    for (const Entry& entry : entries_) {
      if (__atomic_load_n(&entry.fault->kind, __ATOMIC_RELAXED) == 0) continue;
      const Ticket latest = latest_of(*entry.stream);
      if (latest == 0) continue;

      // Synchronise, since the kernel may still be writing its report. Clearing `kind` then allows
      // the next report.
      entry.stream->synchronize();
      const Fault reported = *entry.fault;
      if (reported.ticket > latest) continue;
      __atomic_store_n(&entry.fault->kind, 0, __ATOMIC_RELEASE);
      throw_fault(reported, {DeviceType::cuda, entry.stream->native().device});
    }
  }

  std::mutex mutex_;
  std::vector<Entry> entries_;
};

}  // namespace devsel::detail
