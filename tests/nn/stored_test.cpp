#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include <devsel/io.hpp>

#include "support/device.hpp"

// Files that a release stored must keep opening. Never write these again: add another folder.

namespace devsel::test::stored_test {

std::filesystem::path stored(const std::string& name) {
  return file("fixtures/stored/0.1/" + name);
}

nn::Sequential<float> stored_model() {
  nn::Sequential<float> model{nn::Conv2d<float>{1, 2, 3, {.bias = false}},
                              nn::BatchNorm2d<float>{2}, nn::Tanh{}, nn::Flatten{},
                              nn::Linear<float>{8, 3}};
  model.to(device()).load_state_dict(io::load_safetensors(stored("model.safetensors")));
  return model;
}

void check_holds(const StateDict& state, const std::string& name) {
  const StateDict expected = io::load_safetensors(stored(name));
  REQUIRE(state.keys() == expected.keys());
  for (const auto& [key, tensor] : expected) {
    INFO(key);
    check_close(state.at(key), tensor, {});
  }
}

/// The losses of three more steps, and then the loss in eval mode.
std::vector<double> resume(nn::Sequential<float>& model, optim::Optimizer&& optimizer,
                           const std::string& name) {
  optimizer.load_state_dict(io::load_safetensors(stored(name)));
  StateDict state = optimizer.state_dict();
  for (const char* added :
       {"method", "momentum", "dampening", "weight_decay", "nesterov", "beta1", "beta2", "eps"}) {
    state.erase(added);
  }
  check_holds(state, name);

  const auto images = io::load_npy<float>(stored("images.npy"), device());
  const auto labels = io::load_npy<std::int64_t>(stored("labels.npy"), device());
  std::vector<double> losses(4);
  for (std::size_t step = 0; step < 3; ++step) {
    optimizer.zero_grad();
    const auto loss = cross_entropy(model(images), labels);
    loss.backward();
    optimizer.step();
    losses[step] = loss.item();
  }
  losses.back() = cross_entropy(model.eval()(images), labels).item();
  return losses;
}

TEST_CASE("a model that version 0.1 stored loads whole") {
  check_holds(stored_model().state_dict(), "model.safetensors");
  check_values(stored_model().state_dict().at("1.num_batches_tracked"), {5});
  CHECK(io::load_safetensors_metadata(stored("model.safetensors")) == io::Metadata{{"steps", "5"}});
}

// The losses are PyTorch's from the same files: see stored_reference.py.

TEST_CASE("SGD resumes from version 0.1's checkpoint") {
  auto model = stored_model();
  check_close(resume(model, optim::SGD{model.parameters(), {.momentum = 0.9}}, "sgd.safetensors"),
              {0.7434478, 0.6479456, 0.5485589, 0.4855382}, {0, 1e-5});
}

TEST_CASE("Adam resumes from version 0.1's checkpoint") {
  auto model = stored_model();
  check_close(resume(model, optim::Adam{model.parameters()}, "adam.safetensors"),
              {0.7434478, 0.6862450, 0.6318845, 0.6229395}, {0, 1e-5});
}

}  // namespace devsel::test::stored_test
