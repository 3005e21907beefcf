// Fine-tunes an exported ImageNet backbone on a folder of images. export_backbone.py writes the
// backbone's two files, since a graph's mode is fixed when it is exported.

#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>

#include <devsel/exported.hpp>
#include <devsel/image.hpp>
#include <devsel/io.hpp>

#include "arguments.hpp"

namespace ds = devsel;
namespace fs = std::filesystem;
namespace transforms = ds::transforms;

namespace {

using Image = ds::Tensor<std::uint8_t>;

struct Settings {
  std::string backbone;
  std::string images;
  std::string device = "auto";
  std::string save;
  int epochs = 3;
  int workers = 2;
  std::int64_t batch_size = 32;
  double lr = 1e-3;
  double backbone_lr = 1e-4;
  std::uint64_t seed = 0;
};

struct Classifier : ds::nn::Module<Classifier> {
  ds::nn::Exported backbone;
  ds::nn::Linear<float> head;

  Classifier(ds::nn::Exported body, std::int64_t features, std::int64_t classes)
      : backbone{std::move(body)}, head{features, classes} {}

  void members(ds::nn::Members& m) override {
    m.child("backbone", backbone);
    m.child("head", head);
  }

  /// Batches travel as bytes, which is a quarter of the upload, and become floats here.
  ds::Tensor<float> forward(const Image& images) {
    const auto x = transforms::normalize(transforms::to_float(images), {0.485, 0.456, 0.406},
                                         {0.229, 0.224, 0.225});
    return head(backbone(x).get<float>(0));
  }
};

double train_for_an_epoch(Classifier& model, ds::optim::AdamW& optimizer, const auto& loader) {
  double total = 0;
  std::int64_t count = 0;
  for (auto& [images, classes] : ds::data::progress(loader, "training")) {
    optimizer.zero_grad();
    const ds::Tensor<float> loss = ds::cross_entropy(model(images), classes);
    loss.backward();
    optimizer.step();
    total += loss.item() * static_cast<double>(classes.numel());
    count += classes.numel();
  }
  return total / static_cast<double>(count);
}

std::int64_t count_right(Classifier& model, const auto& loader) {
  const ds::NoGrad no_grad;
  std::int64_t right = 0;
  for (auto& [images, classes] : ds::data::progress(loader, "validating"))
    right += ds::sum(ds::argmax(model(images), 1) == classes).item();
  return right;
}

void fine_tune(const Settings& settings) {
  const ds::Device device = ds::select_device(settings.device);
  fmt::print("Using device: {}\n", device);
  ds::manual_seed(settings.seed);

  const ds::data::ImageFolder training{fs::path{settings.images} / "train"};
  const ds::data::ImageFolder validation{fs::path{settings.images} / "val"};
  if (training.classes() != validation.classes())
    throw ds::Error("train and val must have folders of the same names");

  const fs::path for_training = fs::path{settings.backbone} / "train.pt2";
  const fs::path for_evaluation = fs::path{settings.backbone} / "eval.pt2";
  const auto example = ds::load_example_inputs(for_evaluation, device);
  ds::nn::Exported evaluated = ds::load_exported(for_evaluation, device);
  const std::int64_t side = example.at(0).size(-1);
  const std::int64_t features = evaluated(example)[0].size(1);
  const std::int64_t classes = std::ssize(training.classes());
  auto model = Classifier{ds::load_exported(for_training, device), features, classes}.to(device);
  auto tuned = Classifier{std::move(evaluated), features, classes}.to(device);

  const auto augment = [side](const Image& image, std::int64_t label) {
    const Image part = transforms::random_resized_crop(image, side, {.scale = {0.3, 1}});
    return std::pair{transforms::random_horizontal_flip(part), label};
  };
  const auto center = [side](const Image& image, std::int64_t label) {
    return std::pair{transforms::center_crop(transforms::resize(image, side * 8 / 7), side), label};
  };
  ds::data::LoaderOptions options{.batch_size = settings.batch_size,
                                  .num_workers = settings.workers,
                                  .pin_memory = true,
                                  .device = device};
  const ds::data::DataLoader in_order{ds::data::Transformed{validation, center}, options};
  options.shuffle = true;
  // Batch norm cannot train on a last batch of one image.
  options.drop_last = std::ssize(training) > settings.batch_size;
  const ds::data::DataLoader shuffled{ds::data::Transformed{training, augment}, options};

  ds::optim::AdamW optimizer{model.head.parameters(), {.lr = settings.lr}};
  optimizer.add_param_group(model.backbone.parameters(), {.lr = settings.backbone_lr});
  for (int epoch = 1; epoch <= settings.epochs; ++epoch) {
    const double loss = train_for_an_epoch(model, optimizer, shuffled);
    tuned.load_state_dict(model.state_dict());
    fmt::print("epoch {}: loss {:.4f}, {} of {} right\n", epoch, loss, count_right(tuned, in_order),
               validation.size());
    if (!settings.save.empty()) ds::io::save_safetensors(settings.save, model.state_dict());
  }
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  example::Arguments arguments{"Fine-tunes an exported backbone on a folder of images."};
  arguments.positional("BACKBONE", settings.backbone, "the folder that export_backbone.py wrote");
  arguments.positional("IMAGES", settings.images, "has train/CLASS/ and val/CLASS/");
  arguments.device(settings.device);
  arguments.option("--epochs N", settings.epochs, "passes over the training images", 1);
  arguments.option("--batch-size N", settings.batch_size, "images in a step", 2);
  arguments.option("--workers N", settings.workers, "threads that load images", 0);
  arguments.option("--lr X", settings.lr, "the new layer's learning rate", 0);
  arguments.option("--backbone-lr X", settings.backbone_lr, "the backbone's learning rate", 0);
  arguments.option("--seed N", settings.seed, "for the new layer, the batches and the crops");
  arguments.option("--save FILE", settings.save, "where to write the weights after each epoch");
  return arguments.run(argc, argv, [&] { fine_tune(settings); });
}
