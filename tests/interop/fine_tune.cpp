// The C++ half of fine_tune.py. It trains FOLDER/model.pt2 on each batch in FOLDER, and saves the
// losses and the weights there.

#include <cstdint>
#include <exception>
#include <filesystem>
#include <string>
#include <vector>

#include <devsel/exported.hpp>
#include <devsel/io.hpp>

namespace ds = devsel;

namespace {

template <class T>
void fine_tune(const std::filesystem::path& folder, const ds::StateDict& batches) {
  const ds::Device device = batches.at("x").device();
  const ds::nn::Exported model = ds::load_exported(folder / "model.pt2", device);
  ds::optim::SGD optimizer{model.parameters(), {.lr = 0.01, .momentum = 0.9}};
  const auto x = batches.at("x").as<T>();
  const auto y = batches.at("y").as<std::int64_t>();

  std::vector<ds::Tensor<T>> losses;
  for (std::int64_t step = 0; step < x.size(0); ++step) {
    optimizer.zero_grad();
    const auto loss = ds::cross_entropy(model(x[step]).template get<T>(0), y[step]);
    loss.backward();
    optimizer.step();
    losses.push_back(loss.detach());
  }
  ds::io::save_npy(folder / "losses.npy", ds::stack(losses));
  ds::io::save_safetensors(folder / "tuned.safetensors", model.state_dict());
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw ds::Error("usage: fine_tune FOLDER");
  const std::filesystem::path folder = argv[1];
  const auto batches =
      ds::io::load_safetensors(folder / "batches.safetensors", ds::select_device());
  if (batches.at("x").dtype() == ds::DType::float64) {
    fine_tune<double>(folder, batches);
  } else {
    fine_tune<float>(folder, batches);
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "fine_tune: {}\n", error.what());
  return 1;
}
