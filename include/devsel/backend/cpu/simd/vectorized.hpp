#pragma once

// Plain loops, compiled once for each instruction set and chosen at run time:
//
//   vectorized([=] {
//     DEVSEL_VECTOR_LOOP
//     for (std::int64_t i = 0; i < count; ++i) out[i] = functor(a[i], b[i]);
//   });
//
// A loop vectorises when:
// - What it reads is captured by value. A store might change a variable captured by reference,
//   which then has to be loaded again. Capture only results by reference: [=, &total].
// - It loads unconditionally: `select(mask[i], a[i], b[i])`, not `mask[i] ? a[i] : b[i]`.
// - Everything it calls can be inlined. In backend/common/math.hpp, that is true of sqrt, abs, the
//   rounding functions (with AVX2 or later), and exp, log, tanh and erf for float.
// - A floating-point reduction spells out its order, as the compiler may not change it: keep an
//   array of 16 accumulators, and update them in an inner loop that needs no macro.
//
// Where the instruction set has FMA, `a * b + c` is rounded once, so last bits may differ by CPU.

#include <devsel/backend/cpu/simd/isa.hpp>

/// Precedes a loop whose iterations do not depend on each other. `out` may equal an input, but may
/// not overlap it at an offset.
#if defined(__clang__)
#define DEVSEL_VECTOR_LOOP _Pragma("clang loop vectorize(assume_safety)")
// Clang treats that pragma as a requirement, and warns at the caller's loop if a sanitiser or a
// library call prevents vectorisation. The warning cannot be turned off for those loops alone.
#pragma clang diagnostic ignored "-Wpass-failed"
#else
#define DEVSEL_VECTOR_LOOP _Pragma("GCC ivdep")
#endif

/// Forces the inlining of a lambda that a loop calls, which GCC may not do. It goes after the
/// lambda's parameters.
#define DEVSEL_INLINE_LAMBDA __attribute__((always_inline))

#if defined(__clang__)
#define DEVSEL_VECTORIZER __attribute__((flatten, noinline))
#define DEVSEL_KEEP_FLOAT_OPTIONS()
#else
// At -O2 GCC does not vectorise loops of unknown length, and it keeps a branch around any
// arithmetic that could raise a floating-point flag. Ignoring the flags changes no result.
#define DEVSEL_VECTORIZER           \
  __attribute__((flatten, noinline, \
                 optimize("tree-vectorize", "vect-cost-model=dynamic", "no-trapping-math")))
// A function with no floating-point code of its own would inherit the options of what it inlines,
// so this macro gives it some.
#define DEVSEL_KEEP_FLOAT_OPTIONS() \
  float unused;                     \
  asm volatile("" : "=r"(unused))
#endif

namespace devsel::detail::cpu {

// These take the body by value, so that no store in its loops can alias its captures.

template <class Body>
DEVSEL_VECTORIZER void run_with_baseline(Body body) {
  DEVSEL_KEEP_FLOAT_OPTIONS();
  body();
}

template <class Body>
DEVSEL_VECTORIZER DEVSEL_TARGET_AVX2 void run_with_avx2(Body body) {
  DEVSEL_KEEP_FLOAT_OPTIONS();
  body();
}

template <class Body>
DEVSEL_VECTORIZER DEVSEL_TARGET_AVX512 void run_with_avx512(Body body) {
  DEVSEL_KEEP_FLOAT_OPTIONS();
  body();
}

/// Runs a copy of `body`, compiled for `isa`, which the CPU must support.
template <class Body>
void vectorized([[maybe_unused]] Isa isa, Body&& body) {
#ifdef DEVSEL_HAS_WIDE_KERNELS
  if (isa == Isa::avx512) return run_with_avx512(body);
  if (isa == Isa::avx2) return run_with_avx2(body);
#endif
  run_with_baseline(body);
}

/// Runs a copy of `body`, compiled for the active instruction set. Everything that it calls is
/// inlined once for each instruction set, so call this inside `parallel_for` and not around it.
template <class Body>
void vectorized(Body&& body) {
  vectorized(active_isa(), body);
}

}  // namespace devsel::detail::cpu

#undef DEVSEL_VECTORIZER
#undef DEVSEL_KEEP_FLOAT_OPTIONS
