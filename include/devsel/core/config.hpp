#pragma once

// Older ones garble designated initialisers, and 12.0 drops some of them without a word.
#if defined(__NVCC__) && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ < 1204
#error "devsel needs nvcc 12.4 or newer"
#endif

// fmt 9 does not compile under nvcc in C++20 unless this precedes it.
#if defined(__CUDACC__) && !defined(FMT_USE_CONSTEXPR)
#define FMT_USE_CONSTEXPR 1
#endif

/// Marks a singleton, so that shared libraries with hidden visibility still share one.
#define DEVSEL_EXPORT __attribute__((visibility("default")))

/// Marks a loop in device code that is not worth unrolling, which nvcc would do at great length.
#ifdef __CUDA_ARCH__
#define DEVSEL_KEEP_ROLLED _Pragma("unroll 1")
#else
#define DEVSEL_KEEP_ROLLED
#endif

#define DEVSEL_ALWAYS_INLINE __attribute__((always_inline)) inline

/// Marks code that every op shares. Inlining it would buy nanoseconds with seconds of compile time.
#define DEVSEL_NOINLINE __attribute__((noinline))

/// Keeps the code that builds an error message out of its caller's fast path.
#define DEVSEL_COLD __attribute__((cold, noinline))

/// Marks a function that runs inside kernels on both devices. It is always inlined, so that it
/// takes on the instruction set of the CPU loop that calls it.
#ifdef __CUDACC__
#define DEVSEL_HOST_DEVICE __host__ __device__ DEVSEL_ALWAYS_INLINE
#else
#define DEVSEL_HOST_DEVICE DEVSEL_ALWAYS_INLINE
#endif
