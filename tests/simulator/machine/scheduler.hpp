#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <optional>
#include <string>
#include <vector>

#include "control.hpp"
#include "machine/vector_clock.hpp"

namespace devsel::sim {

// Note [Lazy streams]
// Work runs only when the host waits for something that depends on it, which is the latest that a
// GPU could run it. A host that forgets to wait therefore sees stale data every time. Each
// operation also carries a vector clock, so two that touch the same word with nothing to order them
// are caught whichever happens to run first.

enum class StreamKind { legacy, blocking, non_blocking };

struct Operation;

/// Work that a stream has captured, in order.
struct Graph {
  struct Node {
    const char* name;
    std::function<void(const Operation&)> work;
  };

  int device = 0;
  std::vector<Node> nodes;
};

struct Stream {
  std::size_t index = 0;  ///< Its place in every vector clock.
  StreamId id;
  StreamKind kind = StreamKind::legacy;
  VectorClock clock;  ///< That of its last operation.
  int not_ready_answers = 0;
  std::optional<Graph> capture;  ///< While it is being captured.

  std::string name() const;
};

/// A marker records or awaits an event, and touches no memory.
enum class WorkKind { device, host_function, marker };

struct Operation {
  OperationId id = 0;
  WorkKind kind = WorkKind::device;
  int device = 0;
  VectorClock clock;  ///< Includes the operation itself.
  std::function<void(const Operation&)> work;
};

/// What is remembered of every operation, so that a race can name both sides.
struct OperationRecord {
  const char* name;
  const Stream* stream;
  std::uint32_t stream_index;
  std::uint32_t run_order;  ///< 0 until it has run.
};

class Scheduler {
 public:
  Scheduler();

  /// Streams are kept for good, since their work and its records outlive their handles.
  Stream& create_stream(int device, StreamKind kind);
  Stream& legacy_stream(int device);

  /// `name` must stay valid for the life of the process.
  void enqueue(Stream& stream, const char* name, std::function<void(const Operation&)> work,
               WorkKind kind = WorkKind::device);

  /// All that an operation queued now would follow, the legacy stream's implicit order included.
  VectorClock frontier(const Stream& stream) const;
  VectorClock device_frontier(int device) const;

  bool is_capturing(int device) const;

  /// Runs what precedes `point`, which then also precedes whatever the host queues next.
  void wait_for(const VectorClock& point);
  bool has_run(const VectorClock& point) const;

  /// Runs device work that nobody waited for, so that its bugs are still found.
  void drain_at_exit();

  const OperationRecord* records() const { return records_.data(); }
  std::string describe(OperationId id) const;
  std::int64_t queued_work() const;

  std::uint32_t operations_run() const { return operations_run_; }
  std::uint32_t last_host_function() const { return last_host_function_; }
  bool in_host_function() const { return in_host_function_; }

 private:
  using Queue = std::list<Operation>;

  bool precedes(const Operation& operation, const VectorClock& point) const;
  Queue::iterator run(Queue::iterator position);

  std::list<Stream> streams_;
  Queue queue_;  // Oldest first, which is an order that respects every dependency.
  std::vector<OperationRecord> records_;

  // One clock serves all host threads, because the simulator cannot see their mutexes.
  VectorClock host_clock_;

  std::uint32_t operations_run_ = 0;
  std::uint32_t last_host_function_ = 0;
  bool in_host_function_ = false;
};

Scheduler& scheduler();

}  // namespace devsel::sim
