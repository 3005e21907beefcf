#pragma once

#if defined(_MSC_VER) && !defined(__clang__)
#error "devsel needs GCC's or Clang's vector types; in Visual Studio, choose the ClangCL toolset"
#endif

// Older versions miscompile designated initialisers, and 12.0 silently drops some of them.
#if defined(__NVCC__) && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ < 1204
#error "devsel needs nvcc 12.4 or newer"
#endif

// fmt 9 does not compile under nvcc in C++20 unless this macro is defined before it is included.
#if defined(__CUDACC__) && !defined(FMT_USE_CONSTEXPR)
#define FMT_USE_CONSTEXPR 1
#endif

// A header `x.hpp` declares, and `x-inl.hpp` defines. With DEVSEL_COMPILED the definitions are left
// to the compiled library, or to the one file of the program that has DEVSEL_IMPLEMENTATION.
#if defined(DEVSEL_IMPLEMENTATION) && !defined(DEVSEL_COMPILED)
#define DEVSEL_COMPILED
#endif

#if !defined(DEVSEL_COMPILED) || defined(DEVSEL_IMPLEMENTATION)
#define DEVSEL_HAS_DEFINITIONS 1
#else
#define DEVSEL_HAS_DEFINITIONS 0
#endif

/// Marks a function that is defined in an -inl file.
#ifdef DEVSEL_COMPILED
#define DEVSEL_INLINE
#else
#define DEVSEL_INLINE inline
#endif

// CMake defines DEVSEL_WITH_CUDA and links the CUDA kernels, which it compiles separately. Without
// that macro, nvcc compiles the kernels wherever it compiles the definitions.
#if defined(__CUDACC__) && !defined(DEVSEL_WITH_CUDA) && DEVSEL_HAS_DEFINITIONS
#define DEVSEL_COMPILES_KERNELS_HERE 1
#else
#define DEVSEL_COMPILES_KERNELS_HERE 0
#endif

// A DLL has no way to share an inline variable, so on Windows each has its own singletons.
#ifdef _WIN32
#define DEVSEL_EXPORT
#define DEVSEL_SINGLETON
#define DEVSEL_PER_LIBRARY
#else

/// Keeps a name visible outside a shared library that hides its others.
#define DEVSEL_EXPORT __attribute__((visibility("default")))

/// Marks state that the whole process shares. The tag is part of the symbol's name, which lets one
/// linker pattern export all such state from a program to its plugins.
#define DEVSEL_SINGLETON __attribute__((visibility("default"), abi_tag("devsel_shared")))

/// Marks state of which each shared library has its own.
#define DEVSEL_PER_LIBRARY __attribute__((visibility("hidden")))

#endif

/// Stops nvcc from unrolling a loop in device code, where that would add much code for little gain.
#ifdef __CUDA_ARCH__
#define DEVSEL_KEEP_ROLLED _Pragma("unroll 1")
#else
#define DEVSEL_KEEP_ROLLED
#endif

#define DEVSEL_ALWAYS_INLINE __attribute__((always_inline)) inline

/// Marks code that every op shares. Inlining it would save nanoseconds at run time, but add seconds
/// of compile time.
/// nvcc 12 gets no such hint, since it warns when only a function's definition carries it.
#if defined(__NVCC__) && __CUDACC_VER_MAJOR__ < 13
#define DEVSEL_NOINLINE
#else
#define DEVSEL_NOINLINE __attribute__((noinline))
#endif

/// Keeps the code that builds an error message out of its caller's fast path.
#define DEVSEL_COLD __attribute__((cold)) DEVSEL_NOINLINE

/// Marks a function that runs inside kernels on both devices. It is always inlined, so that it is
/// compiled for the instruction set of the CPU loop that calls it.
#ifdef __CUDACC__
#define DEVSEL_HOST_DEVICE __host__ __device__ DEVSEL_ALWAYS_INLINE
#else
#define DEVSEL_HOST_DEVICE DEVSEL_ALWAYS_INLINE
#endif
