#pragma once

// nvcc adds this function to each translation unit, to register its kernels with the CUDA runtime
// before main. In link order, it would run after the globals of every file that precedes the
// backend. CUDA guarantees nothing that early, but a global `select_device()` is easy to write, and
// would then find no kernels and fall back to the CPU. Priority 200 runs it before the globals, and
// after the runtime's own initialisation, which has priority 150.
#ifdef __CUDACC__
#pragma nv_diagnostic push
#pragma nv_diag_suppress 114  // nvcc defines the function only after checking the file.
static void __sti____cudaRegisterAll() __attribute__((constructor(200)));
#pragma nv_diagnostic pop
#endif
