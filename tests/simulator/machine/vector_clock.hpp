#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace devsel::sim {

/// Operations are numbered from 1 in the order in which they are queued; 0 is none.
using OperationId = std::uint32_t;

/// A point in the program's partial order: for each stream, the last operation that precedes it.
class VectorClock {
 public:
  OperationId operator[](std::size_t stream) const {
    return stream < latest_.size() ? latest_[stream] : 0;
  }

  void advance(std::size_t stream, OperationId operation) {
    if (stream >= latest_.size()) latest_.resize(stream + 1);
    if (operation > latest_[stream]) latest_[stream] = operation;
  }

  void merge(const VectorClock& other) {
    for (std::size_t stream = other.latest_.size(); stream-- > 0;) advance(stream, other[stream]);
  }

 private:
  std::vector<OperationId> latest_;
};

}  // namespace devsel::sim
