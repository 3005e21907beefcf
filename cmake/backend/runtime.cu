#include <devsel/cuda/backend.cuh>

template devsel::detail::Backend* devsel::detail::make_cuda_backend();
