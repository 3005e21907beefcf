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

#include <devsel/core/exact_math_begin.hpp>
