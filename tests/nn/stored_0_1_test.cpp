#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include <devsel/io.hpp>

#include "nn/stored.hpp"

namespace devsel::test::stored_0_1_test {

std::filesystem::path stored(const std::string& name) {
  return file("fixtures/stored/0.1/" + name);
}

StateDict weights() { return io::load_safetensors(stored("model.safetensors")); }

std::vector<double> resume(nn::Sequential<float>& model, optim::Optimizer&& optimizer,
                           const std::string& name) {
  optimizer.load_state_dict(io::load_safetensors(stored(name)));
  StateDict state = optimizer.state_dict();
  for (const char* added :
       {"method", "momentum", "dampening", "weight_decay", "nesterov", "beta1", "beta2", "eps"}) {
    state.erase(added);
  }
  check_same_state(state, io::load_safetensors(stored(name)));

  return next_losses(model, optimizer, io::load_npy<float>(stored("images.npy"), device()),
                     io::load_npy<std::int64_t>(stored("labels.npy"), device()));
}

TEST_CASE("a model that version 0.1 stored loads whole") {
  check_same_state(stored_model(weights()).state_dict(), weights());
  check_values(stored_model(weights()).state_dict().at("1.num_batches_tracked"), {5});
  CHECK(io::load_safetensors_metadata(stored("model.safetensors")) == io::Metadata{{"steps", "5"}});
}

// The losses are PyTorch's from the same files: see stored_reference.py.

TEST_CASE("SGD resumes from version 0.1's checkpoint") {
  auto model = stored_model(weights());
  check_close(resume(model, optim::SGD{model.parameters(), {.momentum = 0.9}}, "sgd.safetensors"),
              {0.7434478, 0.6479456, 0.5485589, 0.4855382}, {0, 1e-5});
}

TEST_CASE("Adam resumes from version 0.1's checkpoint") {
  auto model = stored_model(weights());
  check_close(resume(model, optim::Adam{model.parameters()}, "adam.safetensors"),
              {0.7434478, 0.6862450, 0.6318845, 0.6229395}, {0, 1e-5});
}

}  // namespace devsel::test::stored_0_1_test
