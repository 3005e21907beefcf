#pragma once

// The command line and the training loop that the three ports share.

#include <cstdint>
#include <string>

#include <filesystem>

#include <devsel/io.hpp>

#include "../arguments.hpp"

namespace example::ports {

namespace ds = devsel;

struct Settings {
  std::string device = "auto";
  std::string text;
  std::string checkpoint;
  std::int64_t steps = 100;
  bool is_tiny = false;
};

/// Calls `visit(prefix, part)` for everything that has a state dict.
template <class Training, class Visit>
void for_each_part(Training& training, Visit visit) {
  visit("model.", training.model);
  visit("optimizer.", training.optimizer);
  if constexpr (requires { training.scheduler; }) visit("scheduler.", training.scheduler);
}

template <class Training>
void save(Training& training, std::int64_t steps_done, const std::string& path) {
  ds::StateDict state{{"steps_done", ds::tensor<std::int64_t>(steps_done)}};
  for_each_part(training, [&](const std::string& prefix, auto& part) {
    for (const auto& [name, tensor] : part.state_dict()) state.set(prefix + name, tensor);
  });
  ds::io::save_safetensors(path, state);
}

/// Returns the number of steps that were done.
template <class Training>
std::int64_t resume(Training& training, const std::string& path) {
  const ds::StateDict state = ds::io::load_safetensors(path);
  for_each_part(training, [&](const std::string& prefix, auto& part) {
    part.load_state_dict(state.subset(prefix));
  });
  return state.get<std::int64_t>("steps_done").item();
}

template <class Training, class Config>
void train(const Settings& settings, const Config& config) {
  ds::manual_seed(0);
  Training training{config, ds::select_device(settings.device)};
  if constexpr (requires { training.text; }) training.text = {settings.text, training.device};
  fmt::print("Using device: {}\n", training.device);

  std::int64_t done =
      std::filesystem::exists(settings.checkpoint) ? resume(training, settings.checkpoint) : 0;
  for (; done < settings.steps; ++done)
    fmt::print("step {}: loss {:.6f}\n", done + 1, training.step(done).item());
  if (!settings.checkpoint.empty()) save(training, done, settings.checkpoint);
}

template <class Training, class Config>
int run(int argc, char** argv, const char* summary, const Config& tiny) {
  Settings settings;
  Arguments arguments{summary};
  arguments.device(settings.device);
  arguments.option("--steps N", settings.steps, "in all, counting resumed ones", 0);
  arguments.option("--checkpoint FILE", settings.checkpoint,
                   "saved at the end; resumed if it exists");
  if constexpr (requires { &Training::text; })
    arguments.option("--text FILE", settings.text, "by default, a list of sums");
  arguments.flag("--tiny", settings.is_tiny, "the smallest sizes, for a quick check");
  return arguments.run(argc, argv,
                       [&] { train<Training>(settings, settings.is_tiny ? tiny : Config{}); });
}

}  // namespace example::ports
