#pragma once

#include <cstdint>

#include <devsel/backend/common/tensor_list.hpp>
#include <devsel/backend/cpu/threads/grain.hpp>
#include <devsel/backend/cpu/threads/parallel.hpp>

namespace devsel::detail::cpu {

/// Calls `visit(entry, begin, end)` on runs that cover a list's elements, in parallel. Work is
/// split only at chunk boundaries, so a loop's scalar tail, which may round differently, covers the
/// same elements for any number of threads.
template <class Pointers, class Visit>
void for_each_piece(const TensorList<Pointers>& list, Visit visit) {
  const std::int64_t grain = grain_for(TensorList<Pointers>::chunk_size);
  parallel_for(list.chunks, grain, [&](std::int64_t first_chunk, std::int64_t last_chunk) {
    for (int i = 0; i < list.size; ++i) {
      const std::int64_t begin = list.entries[i].start_of(first_chunk);
      const std::int64_t end = list.entries[i].start_of(last_chunk);
      if (begin < end) visit(list.entries[i], begin, end);
    }
  });
}

}  // namespace devsel::detail::cpu
