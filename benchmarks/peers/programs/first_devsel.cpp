#include <devsel/device.hpp>
namespace ds = devsel;

struct SimpleModel : ds::nn::Module<SimpleModel> {
  ds::nn::Linear<float> linear{2, 1};
  void members(ds::nn::Members& m) override { m.child("linear", linear); }
  ds::Tensor<float> forward(const ds::Tensor<float>& x) { return linear(x); }
};

int main() {
  ds::Device device{ds::cuda::is_available() ? "cuda" : "cpu"};  // or ds::select_device()
  auto x = ds::tensor<float>({1, 2}).to(device);
  auto model = SimpleModel().to(device);
  fmt::print("Using device: {}\n{}\n{}\n", device, x, model);
}
