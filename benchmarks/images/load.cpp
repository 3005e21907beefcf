// Prints the seconds of one epoch over a folder of images. compare_images.py runs it beside
// PyTorch.

#include <chrono>
#include <cstdint>
#include <string>
#include <utility>

#include <devsel/image.hpp>

int main(int argc, char** argv) {
  namespace ds = devsel;
  namespace transforms = ds::transforms;
  if (argc != 4) return 2;

  const bool augments = std::string{argv[2]} == "training";
  const auto prepare = [augments](const ds::Tensor<std::uint8_t>& image, std::int64_t label) {
    const auto part =
        augments ? transforms::random_horizontal_flip(transforms::random_resized_crop(image, 224))
                 : transforms::center_crop(transforms::resize(image, 256), 224);
    return std::pair{transforms::normalize(transforms::to_float(part), {0.485, 0.456, 0.406},
                                           {0.229, 0.224, 0.225}),
                     label};
  };
  const ds::data::DataLoader loader{ds::data::Transformed{ds::data::ImageFolder{argv[1]}, prepare},
                                    {.batch_size = 32, .num_workers = std::stoi(argv[3])}};

  std::chrono::duration<double> seconds{};
  for (int epoch = 0; epoch < 2; ++epoch) {
    const auto start = std::chrono::steady_clock::now();
    for ([[maybe_unused]] auto& batch : loader) {
    }
    seconds = std::chrono::steady_clock::now() - start;
  }
  fmt::print("{}\n", seconds.count());
}
