// Ends what exact_math_begin.hpp began, so that the user's own code keeps the user's flags.

#ifdef __clang__
#if defined(__x86_64__) || __clang_major__ >= 16
#pragma float_control(pop)
#endif
#elif defined(__GCC_IEC_559) && __GCC_IEC_559 == 0 && !defined(__CUDA_ARCH__)
#pragma GCC pop_options
#endif
