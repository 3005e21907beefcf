#pragma once

#include <devsel/io.hpp>

#include <cstdint>
#include <filesystem>

namespace example {

/// Everything that is needed to resume a run exactly. It is saved as one file, so that an
/// interruption cannot leave its parts inconsistent.
struct Checkpoint {
  devsel::nn::ModuleBase& model;
  devsel::optim::Optimizer& optimizer;
  std::int64_t seed;
  std::int64_t epochs_done = 0;

  void save(const std::filesystem::path& path) const {
    devsel::StateDict state{{"seed", devsel::tensor<std::int64_t>(seed)},
                            {"epochs_done", devsel::tensor<std::int64_t>(epochs_done)},
                            {"rng", devsel::get_rng_state()}};
    for (const auto& [name, tensor] : model.state_dict()) state.set("model." + name, tensor);
    for (const auto& [name, tensor] : optimizer.state_dict())
      state.set("optimizer." + name, tensor);
    devsel::io::save_safetensors(path, state);
  }

  void load(const std::filesystem::path& path) {
    const devsel::StateDict state = devsel::io::load_safetensors(path);
    model.load_state_dict(state.subset("model."));
    optimizer.load_state_dict(state.subset("optimizer."));
    seed = state.get<std::int64_t>("seed").item();
    epochs_done = state.get<std::int64_t>("epochs_done").item();
    devsel::set_rng_state(state.get<std::int64_t>("rng"));
  }
};

}  // namespace example
