#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include <devsel/io.hpp>

#include "nn/stored.hpp"

namespace devsel::test::stored_0_2_test {

StateDict stored(const std::string& name) {
  return io::load_safetensors(file("fixtures/stored/0.2/" + name + ".safetensors"), device());
}

template <class Method>
std::vector<double> resume(const std::string& name, std::ptrdiff_t second_group = 0) {
  nn::Sequential<float> model = stored_model(stored("model"));
  const std::vector<AnyTensor> all = model.parameters();
  const auto split = all.end() - second_group;
  Method optimizer{{all.begin(), split}};
  if (second_group > 0) optimizer.add_param_group({split, all.end()});

  optimizer.load_state_dict(stored(name));
  check_same_state(optimizer.state_dict(), stored(name));
  const StateDict batch = io::load_npz(file("fixtures/stored/0.2/batch.npz"), device());
  return next_losses(model, optimizer, batch.get<float>("images"),
                     batch.get<std::int64_t>("labels"));
}

TEST_CASE("each optimiser resumes from version 0.2's checkpoint, with its options") {
  check_same_state(stored_model(stored("model")).state_dict(), stored("model"));

  // The losses are PyTorch's from the same files: see stored_reference.py.
  check_close(resume<optim::SGD>("sgd"), {0.3885899, 0.3393429, 0.3002540, 0.2925129}, {0, 1e-5});
  check_close(resume<optim::Adam>("adam"), {0.3885899, 0.3525975, 0.3225917, 0.3238280}, {0, 1e-5});
  check_close(resume<optim::AdamW>("adamw", 2), {0.3885899, 0.3438269, 0.3054022, 0.3139793},
              {0, 1e-5});
  check_close(resume<optim::RMSprop>("rmsprop"), {0.3885899, 0.3466618, 0.3121564, 0.3203866},
              {0, 1e-5});
}

TEST_CASE("every dtype that version 0.2 stored loads") {
  const StateDict state = stored("dtypes");
  CHECK(state.size() == 9);
  for (const auto& [name, values] : state) {
    CHECK(to_string(values.dtype()) == name);
    check_values(values, {0, 1, name == "bool" ? 1.0 : 100.0});
  }
  check_values(io::load_npy<Half>(file("fixtures/stored/0.2/half.npy"), device()), {0, 1, 100});
}

TEST_CASE("a master weight that version 0.2 stored keeps what bfloat16 cannot hold") {
  const auto weight = ones<BFloat16>({1}, device()).requires_grad_();
  optim::SGD optimizer{{weight}};
  optimizer.load_state_dict(stored("master"));
  sum(weight).backward();
  optimizer.step();
  check_close(values_of(optimizer.state_dict().at("state.0.master")), {1 - (2.0 / 1024)}, {});
}

TEST_CASE("8-bit weights that version 0.2 stored load") {
  nn::Linear<float, Int8Blocks> layer{40, 2, false};
  layer.to(device()).load_state_dict(stored("int8_blocks"));

  // Half a step of a block whose largest magnitude is 40.
  check_close(layer.weight.to<float>(), arange(80, device()).to<float>().view({2, 40}) - 40,
              {0, 0.16});
}

TEST_CASE("the generator goes on from the state that version 0.2 stored") {
  const StateDict state = stored("generator");
  set_rng_state(state.get<std::int64_t>("state").cpu());
  check_close(rand({4}, device()), state.at("next"), {});
}

}  // namespace devsel::test::stored_0_2_test
