#include "memory/transfer.hpp"

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "machine/diagnosis.hpp"
#include "memory/accessor.hpp"

namespace devsel::sim {
namespace {

bool is_initialised(const Allocation& allocation, Address byte) {
  return (allocation.word_at(byte).initialised_bytes >> byte % word_size & 1) != 0;
}

/// Copying a byte that nothing has written does not make it fit to read.
void carry_initialisation(const Allocation& to, Address destination, const Allocation& from,
                          Address source, std::size_t size) {
  if (to.kind != MemoryKind::device || from.kind != MemoryKind::device) return;

  const auto is_whole = [](const WordState& word) { return word.initialised_bytes == whole_word; };
  if (std::all_of(&from.word_at(source), &from.word_at(source + size - 1) + 1, is_whole)) return;

  for (std::size_t i = 0; i < size; ++i) {
    if (is_initialised(from, source + i)) continue;
    const unsigned byte = 1U << (destination + i) % word_size;
    to.word_at(destination + i).initialised_bytes &= static_cast<std::uint8_t>(~byte);
  }
}

class Copy {
 public:
  Copy(Rows destination, Rows source, Extent extent)
      : destination_(destination),
        source_(source),
        extent_(extent),
        pageable_destination_(address_space().find(destination.address) == nullptr),
        queued_after_(scheduler().operations_run()) {
    const Allocation* origin = address_space().find(source.address);
    pageable_source_ = origin == nullptr;
    if (pageable_source_ || origin->is_pinned()) take_snapshot();
  }

  void operator()(const Operation& operation) const {
    Accessor reader(operation, Engine::copy);
    Accessor writer(operation, Engine::copy);
    for (std::size_t row = 0; row < extent_.height; ++row) copy_row(reader, writer, row);
  }

 private:
  void take_snapshot() {
    snapshot_.reserve(extent_.width * extent_.height);
    for (std::size_t row = 0; row < extent_.height; ++row) {
      const std::byte* first = pointer_to(source_.row(row));
      snapshot_.insert(snapshot_.end(), first, first + extent_.width);
    }
  }

  const std::byte* snapshot_row(std::size_t row) const { return &snapshot_[row * extent_.width]; }

  void copy_row(Accessor& reader, Accessor& writer, std::size_t row) const {
    const Address from = source_.row(row);
    const Address to = destination_.row(row);
    const std::size_t size = extent_.width;

    const std::byte* input =
        pageable_source_ ? snapshot_row(row) : reader.touch<Access::read>(from, size);
    if (!pageable_source_ && !snapshot_.empty()) check_unchanged(reader.allocation(), row);

    std::byte* output =
        pageable_destination_ ? pointer_to(to) : writer.touch<Access::write>(to, size);
    std::memmove(output, input, size);

    if (!pageable_source_ && !pageable_destination_) {
      carry_initialisation(writer.allocation(), to, reader.allocation(), from, size);
    }
  }

  /// Earlier work in the stream may write a pinned source. The host may not.
  void check_unchanged(const Allocation& pinned, std::size_t row) const {
    const std::byte* before = snapshot_row(row);
    const std::byte* now = pointer_to(source_.row(row));
    if (scheduler().last_host_function() > queued_after_) return;
    if (std::memcmp(before, now, extent_.width) == 0) return;

    for (std::size_t i = 0; i < extent_.width; ++i) {
      const OperationId writer = pinned.word_at(address_of(now + i)).writer;
      if (before[i] == now[i] || scheduler().records()[writer].run_order > queued_after_) continue;
      diagnose("pinned source rewritten: the host changed offset ", now + i - pinned.bytes, " of ",
               pinned.describe(), " while a copy from it was pending");
    }
  }

  Rows destination_;
  Rows source_;
  Extent extent_;
  bool pageable_destination_;
  bool pageable_source_;
  std::uint32_t queued_after_;
  std::vector<std::byte> snapshot_;
};

}  // namespace

void enqueue_copy(Stream& stream, const char* name, Rows destination, Rows source, Extent extent) {
  scheduler().enqueue(stream, name, Copy(destination, source, extent));
}

void enqueue_fill(Stream& stream, Rows destination, int value, Extent extent) {
  scheduler().enqueue(stream, "a memset", [=](const Operation& operation) {
    Accessor writer(operation, Engine::copy);
    for (std::size_t row = 0; row < extent.height; ++row) {
      std::byte* bytes = writer.touch<Access::write>(destination.row(row), extent.width);
      std::memset(bytes, value, extent.width);
    }
  });
}

}  // namespace devsel::sim
