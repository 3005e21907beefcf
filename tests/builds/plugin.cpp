#include <devsel/device.hpp>

#ifdef _WIN32
#define EXPORTED extern "C" __declspec(dllexport)
#else
#define EXPORTED extern "C" DEVSEL_EXPORT
#endif

namespace ds = devsel;

EXPORTED bool records_gradients() { return (-ds::ones({1}).requires_grad_()).requires_grad(); }

EXPORTED float draw() { return ds::rand({1}).item(); }

/// Starts the thread pool, and leaves a tensor whose destructor is this library's code.
EXPORTED void fill(ds::Tensor<float>* out) {
  ds::set_num_threads(2);
  *out = ds::ones({1 << 18});
}
