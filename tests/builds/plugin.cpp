#include <devsel/device.hpp>

namespace ds = devsel;

extern "C" DEVSEL_EXPORT bool records_gradients() {
  return (-ds::ones({1}).requires_grad_()).requires_grad();
}

extern "C" DEVSEL_EXPORT float draw() { return ds::rand({1}).item(); }

/// Starts the thread pool, and leaves a tensor whose destructor is this library's code.
extern "C" DEVSEL_EXPORT void fill(ds::Tensor<float>* out) {
  ds::set_num_threads(2);
  *out = ds::ones({1 << 18});
}
