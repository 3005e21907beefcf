// The training steps of examples/ports, and single layers. pytorch_worker.py has their twins.

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "arena.hpp"
#include "ports/gpt.hpp"
#include "ports/lstm.hpp"
#include "ports/unet.hpp"

namespace peers {
namespace {

namespace ds = devsel;
namespace nn = ds::nn;

template <class Training>
void compare_port(Arena& arena, const std::string& name) {
  if (!arena.wants(name)) return;

  Training training{{}, "cpu"};
  std::int64_t number = 0;
  arena.run(name, [&] { training.step(number++); }, arena.pytorch);
}

/// Two rows: the layer alone, and with all its gradients.
template <class Layer>
void compare_layer(Arena& arena, const std::string& name, const ds::Shape& shape,
                   const Layer& layer, const std::vector<ds::AnyTensor>& parameters = {}) {
  const auto x = ds::randn(shape).requires_grad_();
  if (arena.wants("forward " + name)) {
    const ds::NoGrad no_grad;
    arena.run("forward " + name, [&] { layer(x); }, arena.pytorch);
  }
  if (!arena.wants("backward " + name)) return;

  std::vector<ds::AnyTensor> leaves = parameters;
  leaves.emplace_back(x);
  ds::optim::SGD gradients{leaves};
  const auto incoming = ds::randn_like(layer(x));
  const auto work = [&] {
    gradients.zero_grad();
    layer(x).backward(incoming);
  };
  arena.run("backward " + name, work, arena.pytorch);
}

template <class Module>
void compare_module(Arena& arena, const std::string& name, const ds::Shape& shape,
                    const Module& module) {
  compare_layer(arena, name, shape, module, module.parameters());
}

}  // namespace

void compare_layers(Arena& arena) {
  compare_port<example::unet::Training>(arena, "port unet");
  compare_port<example::gpt::Training<float>>(arena, "port gpt");
  compare_port<example::lstm::Training>(arena, "port lstm");

  compare_module(arena, "depthwise", {8, 128, 56, 56},
                 nn::Conv2d<float>{128, 128, 3, {.padding = 1, .groups = 128}});
  compare_module(arena, "conv1d", {16, 64, 1000}, nn::Conv1d<float>{64, 128, 5, {.padding = 2}});
  compare_module(arena, "transposed", {8, 64, 32, 32},
                 nn::ConvTranspose2d<float>{64, 32, 4, {.stride = 2, .padding = 1}});
  compare_module(arena, "groupnorm", {8, 64, 64, 64}, nn::GroupNorm<float>{8, 64});

  using enum ds::Interpolation;
  for (const auto& [name, mode] : {std::pair{"nearest", nearest}, {"bilinear", bilinear}}) {
    compare_layer(arena, name, {8, 32, 64, 64}, [how = mode](const auto& x) {
      return ds::interpolate(x, {.scale_factor = 2, .mode = how});
    });
  }

  const auto attend = [](bool is_causal) {
    return [=](const auto& x) {
      return ds::scaled_dot_product_attention(x[0], x[1], x[2], {.is_causal = is_causal});
    };
  };
  compare_layer(arena, "attention 1024", {3, 1, 8, 1024, 64}, attend(false));
  compare_layer(arena, "causal 1024", {3, 1, 8, 1024, 64}, attend(true));
  compare_layer(arena, "attention 8192", {3, 1, 1, 8192, 64}, attend(false));
  compare_layer(arena, "causal 8192", {3, 1, 1, 8192, 64}, attend(true));
}

}  // namespace peers
