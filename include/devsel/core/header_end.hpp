// Gives back what header_begin.hpp took away.

#include <devsel/core/exact_math_end.hpp>

#ifdef __NVCC__
#pragma nv_diagnostic pop
#endif

#pragma pop_macro("min")
#pragma pop_macro("max")
#pragma pop_macro("near")
#pragma pop_macro("far")
#pragma pop_macro("small")
#pragma pop_macro("interface")
