// Trains a classifier of Fashion-MNIST on either device.

#include <devsel/device.hpp>

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <string>

#include "../arguments.hpp"
#include "../fashion_mnist.hpp"
#include "../stopwatch.hpp"
#include "checkpoint.hpp"
#include "models.hpp"

namespace ds = devsel;
namespace fashion = example::fashion_mnist;

namespace {

using Model = ds::nn::Sequential<float>;
using Loader = ds::data::DataLoader<ds::data::TensorDataset<float, std::int64_t>>;

struct Settings {
  std::string device = "auto";
  std::string model = "mlp";
  std::string data;
  std::string checkpoint;
  std::int64_t epochs = 5;
  std::int64_t batch_size = 128;
  std::int64_t limit = 60000;
  std::int64_t seed = 0;
  double lr = 1e-3;
};

/// Noisy copies of ten patterns, for a machine that does not have the dataset.
fashion::Samples made_up_samples(fashion::Split split) {
  ds::manual_seed(0);
  const auto patterns = ds::rand({10, 1, 28, 28});
  ds::manual_seed(split == fashion::Split::train ? 1 : 2);
  const auto labels = ds::randint(10, {4000});
  return {ds::index_select(patterns, 0, labels) + (2 * ds::randn({4000, 1, 28, 28})), labels};
}

auto load_dataset(const Settings& settings, fashion::Split split) {
  const auto [images, labels] =
      settings.data.empty() ? made_up_samples(split) : fashion::load(split, settings.data);
  return ds::data::TensorDataset{images.slice(0, 0, settings.limit),
                                 labels.slice(0, 0, settings.limit)};
}

// Totals stay on the device until the end of a pass, so that no step waits for the GPU.

double train_epoch(Model& model, ds::optim::Optimizer& optimizer, const Loader& loader,
                   const std::string& label) {
  model.train();
  auto total_loss = ds::zeros({});
  for (auto& [x, y] : ds::data::progress(loader, label)) {
    optimizer.zero_grad();
    const auto loss = ds::cross_entropy(model(x), y);
    loss.backward();
    optimizer.step();
    total_loss = total_loss + (loss.detach() * y.numel());
  }
  return total_loss.item() / static_cast<double>(loader.dataset().size());
}

double accuracy(Model& model, const Loader& loader) {
  const ds::NoGrad no_grad;
  model.eval();
  auto right = ds::zeros<std::int64_t>({});
  for (auto& [x, y] : loader) right = right + ds::sum(ds::argmax(model(x), 1) == y);
  return static_cast<double>(right.item()) / static_cast<double>(loader.dataset().size());
}

void train(Settings settings) {
  if (settings.model != "mlp" && settings.model != "cnn") {
    throw example::UsageError("--model: expected mlp or cnn, but got \"" + settings.model + '"');
  }
  const ds::Device device = ds::select_device(settings.device);
  if (settings.data.empty() && std::filesystem::exists(fashion::default_folder)) {
    settings.data = fashion::default_folder;
  }
  fmt::print("Training the {} on {}, with {}\n", settings.model, device,
             settings.data.empty()
                 ? "made-up data (install dataset-fashion-mnist for the real thing)"
                 : "Fashion-MNIST");
  const auto train_set = load_dataset(settings, fashion::Split::train);
  const auto test_set = load_dataset(settings, fashion::Split::test);

  ds::manual_seed(static_cast<std::uint64_t>(settings.seed));
  Model model = (settings.model == "mlp" ? example::mlp() : example::cnn()).to(device);
  ds::optim::Adam optimizer{model.parameters(), {.lr = settings.lr}};

  example::Checkpoint run{model, optimizer, settings.seed};
  if (std::filesystem::exists(settings.checkpoint)) {
    run.load(settings.checkpoint);
    fmt::print("Resuming after epoch {}\n", run.epochs_done);
  }

  ds::data::LoaderOptions options{
      .batch_size = settings.batch_size, .pin_memory = true, .device = device, .seed = run.seed};
  const Loader test_loader{test_set, options};
  options.shuffle = true;
  Loader train_loader{train_set, options};
  train_loader.set_epoch(run.epochs_done);

  while (run.epochs_done < settings.epochs) {
    const std::string label = fmt::format("epoch {}", run.epochs_done + 1);
    example::Stopwatch watch;
    const double loss = train_epoch(model, optimizer, train_loader, label);
    const double seconds = watch.lap(device);

    ++run.epochs_done;
    if (!settings.checkpoint.empty()) run.save(settings.checkpoint);
    fmt::print("{}: loss {:.4f}, test accuracy {:.2f}%, {:.2f} s\n", label, loss,
               100 * accuracy(model, test_loader), seconds);
    std::fflush(stdout);
  }
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  example::Arguments arguments{"Trains a classifier of Fashion-MNIST with Adam."};
  arguments.device(settings.device);
  arguments.option("--model NAME", settings.model, "mlp or cnn");
  arguments.option("--data FOLDER", settings.data,
                   "the dataset; by default, Debian's copy if installed");
  arguments.option("--checkpoint FILE", settings.checkpoint,
                   "saved after each epoch; resumed if it exists");
  arguments.option("--epochs N", settings.epochs, "in all, counting resumed ones", 1);
  arguments.option("--batch-size N", settings.batch_size, "images in a step", 1);
  arguments.option("--limit N", settings.limit, "use at most this many images", 1);
  arguments.option("--seed N", settings.seed, "for the weights and the order of the images", 0);
  arguments.option("--lr X", settings.lr, "learning rate", 0);
  return arguments.run(argc, argv, [&] { train(settings); });
}
