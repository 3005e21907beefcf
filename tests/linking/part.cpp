#include "part.hpp"

// With all of them in both parts, a definition that lacks `inline` fails the link.
#include <devsel/bench.hpp>
#include <devsel/cluster.hpp>
#include <devsel/io.hpp>

namespace ds = devsel;

const int devices_before_main = ds::cuda::device_count();

Part DEVSEL_PART() {
  return {
      .devices_before_main = devices_before_main,
      .set_default_device = [](const char* name) { ds::set_default_device(name); },
      .default_device = [] { return ds::get_default_device().str(); },
      .allocated = [] { return ds::cuda::memory_allocated(1); },
      .seed = [] { ds::manual_seed(7); },
      .draw = [] { return ds::rand({1}).item(); },
      .make_leaf = [](float value) -> std::any { return ds::full({256}, value).requires_grad_(); },
      .slope_of_square =
          [](const std::any& leaf) {
            const auto x = std::any_cast<ds::Tensor<float>>(leaf);
            (x * x)[0].backward();
            return x.grad()[0].item();
          },
      .records_gradients = [] { return (-ds::ones({1}).requires_grad_()).requires_grad(); },
      .without_gradients =
          [](bool (*question)()) {
            const ds::NoGrad no_grad;
            return question();
          }};
}
