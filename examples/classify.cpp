// Classifies Fashion-MNIST's test set with a model that was trained in PyTorch.

#include <devsel/io.hpp>

#include <algorithm>
#include <cstdint>
#include <string>

#include "arguments.hpp"
#include "fashion_mnist.hpp"

namespace ds = devsel;
namespace fashion_mnist = example::fashion_mnist;

namespace {

constexpr std::int64_t classes = 10;

struct Options {
  std::string device = "auto";
  std::string weights = "tests/fixtures/mlp.safetensors";
  std::string data = fashion_mnist::default_folder;
  std::string logits;
  std::int64_t limit = 10'000;
};

ds::nn::Sequential<float> load_model(const std::string& weights) {
  ds::nn::Sequential<float> model{ds::nn::Flatten{}, ds::nn::Linear<float>{784, 256},
                                  ds::nn::ReLU{}, ds::nn::Linear<float>{256, classes}};
  model.load_state_dict(ds::io::load_safetensors(weights));
  return model;
}

/// Returns the model's outputs for all the images. They stay on the device, so that no batch waits
/// for the previous one.
ds::Tensor<float> predict(ds::nn::Sequential<float>& model, const ds::Tensor<float>& images,
                          ds::Device device) {
  const ds::NoGrad no_grad;
  ds::data::DataLoader loader{ds::data::TensorDataset{images},
                              {.batch_size = 128, .pin_memory = true, .device = device}};

  auto logits = ds::empty<float>({images.size(0), classes}, device);
  std::int64_t row = 0;
  for (auto& [x] : ds::data::progress(loader, "classify")) {
    logits.narrow(0, row, x.size(0)).copy_(model(x));
    row += x.size(0);
  }
  return logits;
}

void compare_with_pytorch(const ds::Tensor<float>& logits, const std::string& file) {
  const auto expected = ds::io::load_safetensors(file, logits.device()).get<float>("mlp");
  const std::int64_t count = std::min(logits.size(0), expected.size(0));
  const auto differences = ds::abs(logits.slice(0, 0, count) - expected.slice(0, 0, count));
  fmt::print("Largest difference from PyTorch's logits: {:.1e} over {} images\n",
             ds::max(differences).item(), count);
}

void classify(const Options& options) {
  const ds::Device device = ds::select_device(options.device);
  fmt::print("Using device: {}\n", device);

  auto model = load_model(options.weights).to(device);
  const fashion_mnist::Samples all = fashion_mnist::load(fashion_mnist::Split::test, options.data);
  const auto images = all.images.slice(0, 0, options.limit);
  const auto labels = all.labels.slice(0, 0, options.limit).to(device);

  const ds::Tensor<float> logits = predict(model, images, device);
  const std::int64_t right = ds::sum(ds::argmax(logits, 1) == labels).item();
  fmt::print("{} of {} right ({:.2f}%)\n", right, labels.numel(),
             100 * static_cast<double>(right) / static_cast<double>(labels.numel()));

  if (!options.logits.empty()) compare_with_pytorch(logits, options.logits);
}

}  // namespace

int main(int argc, char** argv) {
  Options options;
  example::Arguments arguments{"Classifies Fashion-MNIST's test images with weights from PyTorch."};
  arguments.device(options.device);
  arguments.option("--weights FILE", options.weights, "the model");
  arguments.option("--data FOLDER", options.data, "Fashion-MNIST");
  arguments.option("--logits FILE", options.logits, "compare with the outputs named \"mlp\" in it");
  arguments.option("--limit N", options.limit, "use only the first N images", 1);

  return arguments.run(argc, argv, [&] { classify(options); });
}
