#include <torch/torch.h>

#include <iostream>

struct SimpleModel : torch::nn::Module {
  torch::nn::Linear linear = register_module("linear", torch::nn::Linear{2, 1});
  torch::Tensor forward(const torch::Tensor& x) { return linear(x); }
};

int main() {
  torch::Device device{torch::cuda::is_available() ? "cuda" : "cpu"};
  auto x = torch::tensor({1.0F, 2.0F}).to(device);
  SimpleModel model;
  model.to(device);
  std::cout << "Using device: " << device << '\n' << x << '\n' << model << '\n';
}
