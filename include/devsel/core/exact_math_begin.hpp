// What stands between this file and exact_math_end.hpp keeps IEEE 754's rules under -ffast-math and
// -Ofast. Those flags delete tests for NaN and infinity, and the linker could then give the same
// functions to files that were compiled without them.

#ifdef __clang__

// From version 17 on, it marks each float argument as finite, whatever a pragma says.
#if __clang_major__ >= 17 && __FINITE_MATH_ONLY__
#error "devsel needs NaN and infinity: add -fno-finite-math-only after -ffast-math or -Ofast"
#endif

#if defined(__x86_64__) || __clang_major__ >= 16
#pragma float_control(precise, on, push)
#endif

#elif defined(__GCC_IEC_559) && __GCC_IEC_559 == 0 && !defined(__CUDA_ARCH__)

// GCC does not inline a function that is defined under the pragma into one that has other options.
// So the libraries that the user's code shares with ours come first, and the options are the same
// as those of cpu::vectorized.
#include <bits/stdc++.h>

#include <devsel/core/config.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#pragma GCC push_options
#pragma GCC optimize("no-fast-math", "tree-vectorize", "vect-cost-model=dynamic", \
                     "no-trapping-math")

#endif
