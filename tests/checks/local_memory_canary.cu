// Two kernels that local_memory.cmake must refuse.

/// Holds more values at once than a thread of so large a block has registers.
template <class Functor>
__global__ void __launch_bounds__(1024) spills(volatile float* data) {
  constexpr int count = 96;
  float held[count];
#pragma unroll
  for (int i = 0; i < count; ++i) held[i] = data[i];
#pragma unroll
  for (int i = 0; i < count; ++i) data[i] = held[count - 1 - i];
}

// The sine may have a stack frame, but even it may not spill.
struct Sin {};
template __global__ void spills<Sin>(volatile float*);

/// Registers cannot be indexed at run time.
extern "C" __global__ void has_frame(volatile float* data, int index) {
  float held[1024];
  for (int i = 0; i <= index; ++i) held[i] = data[i];
  *data = held[index / 2];
}
