#ifdef __linux__
#include <unistd.h>
#endif

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <string>
#include <utility>
#include <vector>

#include <devsel/io.hpp>

#include "fashion_mnist.hpp"
#include "support/device.hpp"
#include "train/models.hpp"

namespace devsel::test::fashion_mnist_test {

namespace fashion = example::fashion_mnist;

/// The models and their results are PyTorch's: see tests/fixtures/README.md.
nn::Sequential<float> model_from(const std::string& fixture) {
  nn::Sequential<float> model = example::cnn();
  if (fixture.starts_with("mlp")) {
    model = nn::Sequential<float>{nn::Flatten{}, nn::Linear<float>{784, 256}, nn::ReLU{},
                                  nn::Linear<float>{256, 10}};
  }
  model.load_state_dict(io::load_safetensors(file("fixtures/" + fixture + ".safetensors")));
  return std::move(model).to(device());
}

auto loader_of(fashion::Split split) {
  const auto [images, labels] = fashion::load(split);
  return data::DataLoader{data::TensorDataset{images, labels},
                          {.batch_size = 128, .device = device()}};
}

std::vector<double> first_losses(const std::string& fixture) {
  auto model = model_from(fixture);
  optim::Adam optimizer{model.parameters()};
  std::vector<double> losses;
  for (auto& [x, y] : loader_of(fashion::Split::train)) {
    optimizer.zero_grad();
    const auto loss = cross_entropy(model(x), y);
    loss.backward();
    optimizer.step();
    losses.push_back(loss.item());
    if (losses.size() == 3) break;
  }
  return losses;
}

TEST_CASE("from PyTorch's starting weights the first losses are PyTorch's") {
  check_close(first_losses("mlp_init"), {2.30409, 2.18844, 2.03177}, {0, 1e-4});
  check_close(first_losses("cnn_init"), {2.38206, 2.16871, 1.80801}, {0, 1e-4});
}

TEST_CASE("the trained CNN gets as many right as it does in PyTorch") {
  const NoGrad no_grad;
  const auto model = model_from("cnn").eval();
  std::vector<Tensor<float>> logits;
  std::int64_t right = 0;
  for (auto& [x, y] : loader_of(fashion::Split::test)) {
    right += sum(argmax(logits.emplace_back(model(x)), 1) == y).item();
  }

  CHECK(std::abs(right - 8803) <= 1);  // One image is nearly a tie.
  const StateDict expected = io::load_safetensors(file("fixtures/logits.safetensors"));
  check_close(cat(logits, 0).slice(0, 0, 256), expected.at("cnn"), {0, 1e-4});
}

#ifdef __linux__

std::int64_t resident_bytes() {
  std::int64_t size = 0;
  std::int64_t resident = 0;
  std::ifstream{"/proc/self/statm"} >> size >> resident;
  REQUIRE(resident > 0);
  return resident * sysconf(_SC_PAGESIZE);
}

TEST_CASE("resident memory is flat over 10000 training steps") {
  auto model = example::mlp();
  optim::Adam optimizer{model.parameters()};
  const data::DataLoader loader{data::TensorDataset{rand({1600, 784}), randint(10, {1600})},
                                {.batch_size = 16, .shuffle = true}};
  const auto train_for = [&](int epochs) {
    for (int epoch = 0; epoch < epochs; ++epoch) {
      for (auto& [x, y] : loader) {
        optimizer.zero_grad();
        cross_entropy(model(x), y).backward();
        optimizer.step();
      }
    }
    return resident_bytes();
  };

  const std::int64_t warm = train_for(2);
  // A leak of even one small allocation for each step would be twice this.
  CHECK(train_for(100) - warm < 160'000);
}

#endif

}  // namespace devsel::test::fashion_mnist_test
