// Each public header includes its parts between this file and header_end.hpp, which keeps the
// user's flags and macros away from them.

// <windows.h> defines these.
#pragma push_macro("min")
#pragma push_macro("max")
#pragma push_macro("near")
#pragma push_macro("far")
#pragma push_macro("small")
#pragma push_macro("interface")
#undef min
#undef max
#undef near
#undef far
#undef small
#undef interface

// nvcc warns of a lambda whose type cannot be deduced, and of a line that starts with `module`.
#ifdef __NVCC__
#pragma nv_diagnostic push
#pragma nv_diag_suppress 445, 3189
#endif

#include <devsel/core/exact_math_begin.hpp>
