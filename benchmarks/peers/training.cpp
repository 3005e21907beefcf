// Every case trains on Fashion-MNIST, with cross-entropy and Adam. A step takes the next batch each
// time: on one batch alone the gradients would soon vanish, and denormals would slow the peer.

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include <devsel/device.hpp>

#include "arena.hpp"
#include "fashion_mnist.hpp"
#include "train/models.hpp"

namespace peers {
namespace {

namespace ds = devsel;
namespace nn = devsel::nn;
using example::fashion_mnist::Samples;

nn::Sequential<float> cnn() {
  return {nn::Conv2d<float>{1, 32, 3, {.padding = 1}},
          nn::ReLU{},
          nn::MaxPool2d{2},
          nn::Conv2d<float>{32, 64, 3, {.padding = 1}},
          nn::ReLU{},
          nn::MaxPool2d{2},
          nn::Flatten{},
          nn::Linear<float>{3136, 128},
          nn::ReLU{},
          nn::Linear<float>{128, 10}};
}

class Trainer {
 public:
  explicit Trainer(nn::Sequential<float> model) : model_{std::move(model)} {}

  void step(const ds::Tensor<float>& images, const ds::Tensor<std::int64_t>& labels) {
    optimizer_.zero_grad();
    ds::cross_entropy(model_(images), labels).backward();
    optimizer_.step();
  }

 private:
  nn::Sequential<float> model_;
  ds::optim::Adam optimizer_{model_.parameters(), {.lr = 1e-3}};
};

class Cases {
 public:
  explicit Cases(Arena& arena) : arena_{arena} {}

  void forward() {
    const std::string name = "mlp-forward 1";
    if (!arena_.wants(name)) return;

    const ds::NoGrad no_grad;
    nn::Sequential<float> model = example::mlp();
    const ds::Tensor<float> image = samples().images.narrow(0, 0, 1);
    arena_.run(name, [&] { model(image); }, arena_.libtorch);
  }

  void step(const char* kind, nn::Sequential<float> model, std::int64_t batch, Peer& peer,
            Worker* compiled = nullptr) {
    const std::string name = fmt::format("{}-step {}", kind, batch);
    if (!arena_.wants(name)) return;

    const Samples& all = samples();
    Trainer trainer{std::move(model)};
    std::int64_t first = 0;
    const auto work = [&] {
      first = (first + batch) % (all.labels.numel() - batch);
      trainer.step(all.images.narrow(0, first, batch), all.labels.narrow(0, first, batch));
    };
    std::vector<Contender> contenders{in_this_process("devsel", work), peer.plain.contender(name),
                                      peer.tuned.contender(name)};
    if (compiled != nullptr) contenders.push_back(compiled->contender(name));
    arena_.run(name, contenders);
  }

  template <class Consume>
  void epoch(const char* kind, std::int64_t batch, Consume consume) {
    const std::string name = fmt::format("{} {}", kind, batch);
    if (!arena_.wants(name)) return;

    ds::data::DataLoader loader{ds::data::TensorDataset{samples().images, samples().labels},
                                {.batch_size = batch, .shuffle = true}};
    const auto work = [&] {
      for (auto& [images, labels] : loader) consume(images, labels);
    };
    arena_.run(name, work, arena_.libtorch);
  }

 private:
  const Samples& samples() {
    using example::fashion_mnist::Split;
    if (!samples_) samples_ = example::fashion_mnist::load(Split::train, arena_.options.data);
    return *samples_;
  }

  Arena& arena_;
  std::optional<Samples> samples_;
};

}  // namespace

void compare_training(Arena& arena) {
  Cases cases{arena};
  cases.forward();
  cases.step("mlp", example::mlp(), 64, arena.libtorch);
  cases.step("mlp", example::mlp(), 256, arena.libtorch);

  Trainer trainer{example::mlp()};
  cases.epoch("mlp-epoch", 128, [&](const auto& x, const auto& y) { trainer.step(x, y); });
  cases.epoch("loader", 128, [](const auto& /*x*/, const auto& /*y*/) {});
  Peer compiled = arena.peer({arena.options.python, arena.options.pytorch_worker, "--compiled"},
                             arena.options.data);
  cases.step("cnn", cnn(), 64, arena.pytorch, &compiled.tuned);
}

}  // namespace peers
