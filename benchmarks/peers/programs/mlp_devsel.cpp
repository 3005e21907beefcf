// Trains an MLP for an epoch on random data of Fashion-MNIST's size, and prints the loss.

#include <devsel/device.hpp>
namespace ds = devsel;

int main() {
  const ds::Device device = ds::select_device();
  ds::manual_seed(0);
  const auto images = ds::rand({60000, 784});
  const auto labels = ds::randint(10, {60000});
  ds::data::DataLoader loader{ds::data::TensorDataset{images, labels},
                              {.batch_size = 128, .shuffle = true, .device = device}};

  ds::nn::Sequential<float> model{ds::nn::Linear<float>{784, 256}, ds::nn::ReLU{},
                                  ds::nn::Linear<float>{256, 128}, ds::nn::ReLU{},
                                  ds::nn::Linear<float>{128, 10}};
  model.to(device);
  ds::optim::Adam optimizer{model.parameters(), {.lr = 1e-3}};

  auto total = ds::zeros({}, device);
  for (auto& [x, y] : loader) {
    optimizer.zero_grad();
    const auto loss = ds::cross_entropy(model(x), y);
    loss.backward();
    optimizer.step();
    total += loss.detach();
  }
  fmt::print("{}\n", total.item() / static_cast<float>(loader.size()));
}
