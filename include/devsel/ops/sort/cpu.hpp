#pragma once

#include <algorithm>
#include <cstdint>

#include <devsel/backend/cpu/scratch.hpp>
#include <devsel/backend/cpu/simd/vectorized.hpp>
#include <devsel/backend/cpu/threads/grain.hpp>
#include <devsel/backend/cpu/threads/parallel.hpp>
#include <devsel/ops/sort/kernel.hpp>

namespace devsel::detail {
namespace cpu {

/// Ties are broken by index, which makes any sorting algorithm stable.
struct SortEntry {
  std::uint64_t key;
  std::int64_t index;

  friend bool operator<(SortEntry a, SortEntry b) {
    return a.key != b.key ? a.key < b.key : a.index < b.index;
  }
};

/// An upper bound on the row's `sort.kept` least keys. The row is cut into that many pieces, and
/// the bound is the greatest of the pieces' least keys.
template <class T>
DEVSEL_ALWAYS_INLINE SortKey<T> bound_on_kept(const Argsort<T>& sort, const T* row) {
  using Key = SortKey<T>;
  if (sort.kept == sort.length) return math::highest<Key>;

  const std::int64_t piece = sort.length / sort.kept;
  Key bound = 0;
  for (std::int64_t p = 0; p < sort.kept; ++p) {
    Key least = math::highest<Key>;
    for (std::int64_t i = p * piece; i < (p + 1) * piece; ++i) {
      least = std::min(least, sort_key(row[i], sort.descending));
    }
    bound = std::max(bound, least);
  }
  return bound;
}

/// Writes the row's elements to `entries`, except those that a cheap bound shows will not be kept,
/// and returns how many it wrote.
template <class T>
std::int64_t list_candidates(SortEntry* entries, const Argsort<T>& sort, const T* row) {
  constexpr std::int64_t chunk = 256;
  std::int64_t count = 0;
  vectorized([=, &count] {
    const SortKey<T> bound = bound_on_kept(sort, row);
    std::int64_t listed = 0;
    for (std::int64_t first = 0; first < sort.length; first += chunk) {
      const std::int64_t width = smaller(chunk, sort.length - first);
      SortKey<T> keys[chunk];
      for (std::int64_t i = 0; i < width; ++i) keys[i] = sort_key(row[first + i], sort.descending);
      for (std::int64_t i = 0; i < width; ++i) {
        entries[listed] = {keys[i], first + i};
        listed += keys[i] <= bound;  // A branch would be mispredicted at every candidate.
      }
    }
    count = listed;
  });
  return count;
}

/// Writes the indices of the least `kept` entries, in order.
inline void write_least(std::int64_t* out, SortEntry* entries, std::int64_t length,
                        std::int64_t kept) {
  // partial_sort's heap rejects most entries with one comparison, but only if the heap is small.
  if (kept <= length / 16) {
    std::partial_sort(entries, entries + kept, entries + length);
  } else {
    std::nth_element(entries, entries + kept, entries + length);
    std::sort(entries, entries + kept);
  }
  for (std::int64_t i = 0; i < kept; ++i) out[i] = entries[i].index;
}

}  // namespace cpu

template <class T>
void run_on_cpu(const Argsort<T>& sort) {
  if (sort.kept == 0) return;

  constexpr std::int64_t cost_per_element = 16;
  const std::int64_t grain = cpu::grain_for(sort.length * cost_per_element);

  cpu::parallel_for(sort.rows, grain, [&](std::int64_t begin, std::int64_t end) {
    const cpu::Scratch<cpu::SortEntry> buffer{sort.length};
    cpu::SortEntry* entries = buffer.data();

    for (std::int64_t row = begin; row < end; ++row) {
      const std::int64_t count = cpu::list_candidates(entries, sort, sort.in + (row * sort.length));
      cpu::write_least(sort.out + (row * sort.kept), entries, count, sort.kept);
    }
  });
}

}  // namespace devsel::detail
