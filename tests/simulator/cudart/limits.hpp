#pragma once

// The simulated device's size. It has few multiprocessors, so that grids sized by them stay small.

namespace devsel::sim::limits {

inline constexpr int multiprocessors = 4;
inline constexpr int threads_per_block = 1024;
inline constexpr int threads_per_multiprocessor = 2048;
inline constexpr int blocks_per_multiprocessor = 16;
inline constexpr int block_size[3] = {1024, 1024, 64};
inline constexpr int grid_size[3] = {2147483647, 65535, 65535};
inline constexpr int registers = 65536;
inline constexpr int constant_bytes = 64 << 10;

inline constexpr int shared_bytes = 48 << 10;
inline constexpr int shared_bytes_opt_in = 64 << 10;

}  // namespace devsel::sim::limits
