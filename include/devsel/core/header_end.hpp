// Gives back what header_begin.hpp took away.

#include <devsel/core/exact_math_end.hpp>

// In a GCC Debug build, fmt's own pragma leaves __OPTIMIZE__ defined after a precompiled header,
// and SSE's intrinsics then fail to compile. Only a step down to O0 undefines it.
#if defined(__GNUC__) && !defined(__clang__) && !defined(__NVCC__) && !defined(__OPTIMIZE__)
#pragma GCC push_options
#pragma GCC optimize("Og")
#pragma GCC optimize("O0")
#pragma GCC pop_options
#endif

#ifdef __NVCC__
#pragma nv_diagnostic pop
#endif

#pragma pop_macro("min")
#pragma pop_macro("max")
#pragma pop_macro("near")
#pragma pop_macro("far")
#pragma pop_macro("small")
#pragma pop_macro("interface")
