#include "machine/scheduler.hpp"

#include <algorithm>
#include <utility>

#include "machine/diagnosis.hpp"
#include "machine/machine.hpp"

namespace devsel::sim {
namespace {

// Bounds the memory of a program that never waits.
constexpr std::size_t max_queued_operations = 4096;

bool implicitly_ordered(const Stream& a, const Stream& b) {
  if (a.id.device != b.id.device) return false;
  if (a.kind == StreamKind::non_blocking || b.kind == StreamKind::non_blocking) return false;
  return a.kind == StreamKind::legacy || b.kind == StreamKind::legacy;
}

}  // namespace

std::string Stream::name() const {
  if (kind == StreamKind::legacy) return text("the legacy stream of cuda:", id.device);
  return text("stream ", index + 1 - max_devices, " (", Hex{id.handle}, ") of cuda:", id.device);
}

Scheduler::Scheduler() : records_{{"nothing", nullptr, 0, 0}} {
  for (int device = 0; device < max_devices; ++device) create_stream(device, StreamKind::legacy);
}

Stream& Scheduler::create_stream(int device, StreamKind kind) {
  Stream& stream = streams_.emplace_back();
  stream.index = streams_.size() - 1;
  stream.id = {device, kind == StreamKind::legacy ? 0 : reinterpret_cast<std::uintptr_t>(&stream)};
  stream.kind = kind;
  return stream;
}

Stream& Scheduler::legacy_stream(int device) { return *std::next(streams_.begin(), device); }

void Scheduler::enqueue(Stream& stream, const char* name,
                        std::function<void(const Operation&)> work, WorkKind kind) {
  if (stream.capture) {
    if (kind != WorkKind::device) diagnose("unsupported in a captured stream: ", name);
    return stream.capture->nodes.push_back({name, std::move(work)});
  }

  const auto id = static_cast<OperationId>(records_.size());
  records_.push_back({name, &stream, static_cast<std::uint32_t>(stream.index), 0});

  stream.clock = frontier(stream);
  stream.clock.merge(host_clock_);
  stream.clock.advance(stream.index, id);
  stream.not_ready_answers = 0;

  queue_.push_back({id, kind, stream.id.device, stream.clock, std::move(work)});
  if (queue_.size() > max_queued_operations) run(queue_.begin());
}

VectorClock Scheduler::frontier(const Stream& stream) const {
  VectorClock point = stream.clock;
  for (const Stream& other : streams_) {
    const bool has_news = other.clock[other.index] > point[other.index];
    if (has_news && implicitly_ordered(stream, other)) point.merge(other.clock);
  }
  return point;
}

VectorClock Scheduler::device_frontier(int device) const {
  VectorClock point;
  for (const Stream& stream : streams_) {
    if (stream.id.device == device) point.merge(stream.clock);
  }
  return point;
}

bool Scheduler::is_capturing(int device) const {
  return std::ranges::any_of(
      streams_, [&](const Stream& each) { return each.id.device == device && each.capture; });
}

void Scheduler::wait_for(const VectorClock& point) {
  for (auto position = queue_.begin(); position != queue_.end();) {
    position = precedes(*position, point) ? run(position) : std::next(position);
  }
  host_clock_.merge(point);
}

bool Scheduler::has_run(const VectorClock& point) const {
  return std::none_of(queue_.begin(), queue_.end(),
                      [&](const Operation& operation) { return precedes(operation, point); });
}

void Scheduler::drain_at_exit() {
  // Whatever follows a host function may need it, and its data may already be destroyed.
  while (!queue_.empty() && queue_.front().kind != WorkKind::host_function) run(queue_.begin());
}

std::string Scheduler::describe(OperationId id) const {
  return text(records_[id].name, " on ", records_[id].stream->name());
}

std::int64_t Scheduler::queued_work() const {
  return std::count_if(queue_.begin(), queue_.end(), [](const Operation& operation) {
    return operation.kind != WorkKind::marker;
  });
}

bool Scheduler::precedes(const Operation& operation, const VectorClock& point) const {
  return operation.id <= point[records_[operation.id].stream_index];
}

Scheduler::Queue::iterator Scheduler::run(Queue::iterator position) {
  const Operation& operation = *position;
  records_[operation.id].run_order = ++operations_run_;
  in_host_function_ = operation.kind == WorkKind::host_function;
  if (in_host_function_) last_host_function_ = operations_run_;

  try {
    if (device_at(operation.device).sticky_error == 0) operation.work(operation);
  } catch (Diagnosis& diagnosis) {
    diagnosis.add_context(text("in ", describe(operation.id)));
    stop(diagnosis);
  }

  in_host_function_ = false;
  return queue_.erase(position);
}

Scheduler& scheduler() {
  static auto* const instance = new Scheduler;
  return *instance;
}

}  // namespace devsel::sim
