#pragma once

// A chunk is the few packets that one thread holds in registers. If a row fits in its team's
// chunks, a kernel of several passes reads it only once.

#include <cstdint>

#include <devsel/backend/cuda/launch/packet.cuh>
#include <devsel/backend/cuda/launch/team.cuh>

namespace devsel::detail::gpu {

inline constexpr int chunk_packets = 4;

template <class T>
struct Chunk {
  static constexpr int size = chunk_packets * full_width<T>;

  T values[size];

  __device__ T& operator[](int i) { return values[i]; }
  __device__ T operator[](int i) const { return values[i]; }
};

/// Where a chunk's packets lie. Those at the end of a run may be short, or empty.
template <class T>
struct ChunkPlaces {
  static constexpr int width = full_width<T>;

  std::int64_t offsets[chunk_packets];
  int counts[chunk_packets];
  bool is_wide;  ///< Whether every packet is aligned.

  __device__ bool holds(int i) const { return i % width < counts[i / width]; }
  __device__ std::int64_t offset_of(int i) const { return offsets[i / width] + (i % width); }

  /// Calls `visit(i)` for each element that the chunk has.
  template <class Visit>
  __device__ __forceinline__ void for_each(Visit visit) const {
#pragma unroll
    for (int i = 0; i < Chunk<T>::size; ++i) {
      if (holds(i)) visit(i);
    }
  }

  __device__ __forceinline__ Chunk<T> load(const T* base) const {
    Chunk<T> chunk;
#pragma unroll
    for (int k = 0; k < chunk_packets; ++k) {
      Packet<T> packet{};
      if (is_wide && counts[k] == width) {
        packet = Packet<T>::load(base + offsets[k]);
      } else {
#pragma unroll
        for (int i = 0; i < width; ++i) {
          if (i < counts[k]) packet.values[i] = base[offsets[k] + i];
        }
      }
#pragma unroll
      for (int i = 0; i < width; ++i) chunk[(k * width) + i] = packet.values[i];
    }
    return chunk;
  }

  __device__ __forceinline__ void store(T* base, const Chunk<T>& chunk) const {
#pragma unroll
    for (int k = 0; k < chunk_packets; ++k) {
      Packet<T> packet;
#pragma unroll
      for (int i = 0; i < width; ++i) packet.values[i] = chunk[(k * width) + i];
      if (is_wide && counts[k] == width) {
        packet.store(base + offsets[k]);
        continue;
      }
#pragma unroll
      for (int i = 0; i < width; ++i) {
        if (i < counts[k]) base[offsets[k] + i] = packet.values[i];
      }
    }
  }
};

/// The smallest team whose chunks hold `packets`, or else a whole block.
inline Teams teams_to_hold(std::int64_t packets) {
  int size = 1;
  while (size < block_size && std::int64_t{size} * chunk_packets < packets) size *= 2;
  return {size};
}

/// Gives each row of a contiguous matrix to a team.
template <class T>
struct RowTeams {
  static constexpr int width = full_width<T>;

  Teams teams;
  std::int64_t rows;
  std::int64_t length;
  std::int64_t chunks;  ///< For each thread, in one row.
  bool is_wide;

  /// `operands` are all that will be read or written in chunks.
  template <class... Pointers>
  static RowTeams over(std::int64_t rows, std::int64_t length, Pointers... operands) {
    const std::int64_t packets = divide_up(length, width);
    const Teams teams = teams_to_hold(packets);
    const bool is_wide = (rows == 1 || length % width == 0) && (is_aligned(operands) && ...);
    return {teams, rows, length, divide_up(packets, std::int64_t{teams.size} * chunk_packets),
            is_wide};
  }

  __host__ __device__ std::int64_t rounds() const { return teams.rounds(rows); }

  /// From the start of the row. A row past the last is empty.
  __device__ __forceinline__ ChunkPlaces<T> places(std::int64_t row, std::int64_t chunk) const {
    ChunkPlaces<T> found;
    found.is_wide = is_wide;
#pragma unroll
    for (int k = 0; k < chunk_packets; ++k) {
      found.offsets[k] = ((((chunk * chunk_packets) + k) * teams.size) + teams.member()) * width;
      const std::int64_t rest = row < rows ? length - found.offsets[k] : 0;
      found.counts[k] = static_cast<int>(larger(smaller(rest, width), 0));
    }
    return found;
  }
};

}  // namespace devsel::detail::gpu
