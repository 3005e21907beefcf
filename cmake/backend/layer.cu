#include <devsel/cuda/install.cuh>

template void devsel::detail::install_family<devsel::detail::LayerFamily>(KernelTable&);
