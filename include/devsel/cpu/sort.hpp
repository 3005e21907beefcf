#pragma once

#include <algorithm>
#include <cstdint>

#include <devsel/cpu/grain.hpp>
#include <devsel/cpu/parallel.hpp>
#include <devsel/cpu/scratch.hpp>
#include <devsel/kernels/sort.hpp>

namespace devsel::detail {
namespace cpu {

/// Ties go by index, which makes any sort a stable one.
struct SortEntry {
  std::uint64_t key;
  std::int64_t index;

  friend bool operator<(SortEntry a, SortEntry b) {
    return a.key != b.key ? a.key < b.key : a.index < b.index;
  }
};

/// Writes the indices of the least `kept` entries, in order.
inline void write_least(std::int64_t* out, SortEntry* entries, std::int64_t length,
                        std::int64_t kept) {
  // A heap passes over most entries with one comparison, but only while it is small.
  if (kept <= length / 16) {
    std::partial_sort(entries, entries + kept, entries + length);
  } else {
    std::sort(entries, entries + length);
  }
  for (std::int64_t i = 0; i < kept; ++i) out[i] = entries[i].index;
}

}  // namespace cpu

template <class T>
void run_on_cpu(const Argsort<T>& sort) {
  constexpr std::int64_t cost_per_element = 16;
  const std::int64_t grain = cpu::grain_for(sort.length * cost_per_element);

  cpu::parallel_for(sort.rows, grain, [&](std::int64_t begin, std::int64_t end) {
    const cpu::Scratch<cpu::SortEntry> buffer{sort.length};
    cpu::SortEntry* entries = buffer.data();

    for (std::int64_t row = begin; row < end; ++row) {
      const T* in = sort.in + (row * sort.length);
      for (std::int64_t i = 0; i < sort.length; ++i) {
        entries[i] = {sort_key(in[i], sort.descending), i};
      }
      cpu::write_least(sort.out + (row * sort.kept), entries, sort.length, sort.kept);
    }
  });
}

}  // namespace devsel::detail
