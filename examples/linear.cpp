// A first program: choose a device, move a tensor and a model to it, and run the model.

#include <devsel/device.hpp>

#include <cstdint>
#include <string>

#include "arguments.hpp"

namespace ds = devsel;

struct SimpleModel : ds::nn::Module<SimpleModel> {
  ds::nn::Linear<float> linear{2, 1};
  void members(ds::nn::Members& m) override { m.child("linear", linear); }
  ds::Tensor<float> forward(const ds::Tensor<float>& x) { return linear(x); }
};

int main(int argc, char** argv) {
  std::string request = "auto";
  std::uint64_t seed = 0;

  example::Arguments arguments{"Runs a model of one linear layer on the CPU or a GPU."};
  arguments.device(request);
  arguments.option("--seed N", seed, "one seed gives the same weights on every device");

  return arguments.run(argc, argv, [&] {
    ds::manual_seed(seed);
    const ds::Device device = ds::select_device(request);

    auto x = ds::tensor<float>({1, 2}).to(device);
    auto model = SimpleModel().to(device);
    fmt::print("Using device: {}\n{}\n{}\n", device, x, model);
    fmt::print("model(x) = {}\n", model(x));
  });
}
