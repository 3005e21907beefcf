#pragma once

// nvcc adds this function to each unit, to make its kernels known to the CUDA runtime before main.
// Left to link order, it runs after the globals of every file that precedes the backend. CUDA
// promises nothing that early, but a global `select_device()` is easy to write, and would then find
// no kernels and settle on the CPU. This priority puts it ahead of the globals, and behind the
// runtime's own start, which has 150.
#pragma nv_diagnostic push
#pragma nv_diag_suppress 114  // nvcc defines it only after it has checked the unit.
static void __sti____cudaRegisterAll() __attribute__((constructor(200)));
#pragma nv_diagnostic pop
