// Otherwise Thrust compiles each scan a second time, for 32-bit sizes.
#define THRUST_FORCE_64_BIT_OFFSET_TYPE

#include <devsel/cuda/install.cuh>
#include <devsel/cuda/scan.cuh>
#include <devsel/cuda/sort.cuh>

template void devsel::detail::install_family<devsel::detail::SortingFamily>(KernelTable&);
