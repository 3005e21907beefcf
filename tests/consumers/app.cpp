// The first program, with a model whose output is known.

#include <devsel/device.hpp>
#include <devsel/version.hpp>

#if defined(__OPTIMIZE__) && defined(__NO_INLINE__)
#error "the precompiled header makes this Debug build look optimised, which breaks SSE's intrinsics"
#endif

namespace ds = devsel;

struct SimpleModel : ds::nn::Module<SimpleModel> {
  ds::nn::Linear<float> linear{2, 1};
  void members(ds::nn::Members& m) override { m.child("linear", linear); }
  ds::Tensor<float> forward(const ds::Tensor<float>& x) { return linear(x); }
};

int main() {
  const ds::Device device = ds::select_device();
  const auto x = ds::tensor<float>({1, 2}).to(device);
  auto model = SimpleModel().to(device);

  const ds::NoGrad no_grad;
  model.linear.weight.fill_(3);
  model.linear.bias.fill_(4);
  fmt::print("devsel {}.{}.{} gives {}\n{}\n", DEVSEL_VERSION_MAJOR, DEVSEL_VERSION_MINOR,
             DEVSEL_VERSION_PATCH, model(x).item(), ds::cuda::status());
}
