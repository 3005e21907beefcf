#pragma once

// nvcc adds this function to each unit, to make its kernels known to the CUDA runtime before main.
// Left to link order, it runs after the globals of every file that precedes the backend, and a
// tensor among those would find no kernels. This priority puts it ahead of them, and behind the
// runtime's own start, which has 150.
#pragma nv_diagnostic push
#pragma nv_diag_suppress 114  // nvcc defines it only after it has checked the unit.
static void __sti____cudaRegisterAll() __attribute__((constructor(200)));
#pragma nv_diagnostic pop
