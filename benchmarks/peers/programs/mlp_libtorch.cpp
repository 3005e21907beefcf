// The twin of mlp_devsel.cpp. It gathers its own batches, which spares it a dataset class.

#include <torch/torch.h>

#include <iostream>

int main() {
  const torch::Device device{torch::cuda::is_available() ? "cuda" : "cpu"};
  torch::manual_seed(0);
  const auto images = torch::rand({60000, 784});
  const auto labels = torch::randint(10, {60000});
  const auto batches = torch::randperm(60000).split(128);

  torch::nn::Sequential model{torch::nn::Linear{784, 256}, torch::nn::ReLU{},
                              torch::nn::Linear{256, 128}, torch::nn::ReLU{},
                              torch::nn::Linear{128, 10}};
  model->to(device);
  torch::optim::Adam optimizer{model->parameters(), 1e-3};

  auto total = torch::zeros({}, device);
  for (const auto& batch : batches) {
    optimizer.zero_grad();
    const auto loss =
        torch::cross_entropy_loss(model->forward(images.index_select(0, batch).to(device)),
                                  labels.index_select(0, batch).to(device));
    loss.backward();
    optimizer.step();
    total += loss.detach();
  }
  std::cout << total.item<float>() / static_cast<float>(batches.size()) << '\n';
}
