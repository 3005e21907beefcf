#pragma once

// The training steps of a ResNet and a GPT, and frozen inference, in float and under Autocast.

#include <cstdint>
#include <string>

#include <devsel/freeze.hpp>

#include "ports/gpt.hpp"
#include "pretrained/resnet.hpp"
#include "reporting.hpp"

namespace benchmark {

class WholeModels {
 public:
  WholeModels(Suite& suite, devsel::DType precision) : suite_{suite}, precision_{precision} {}

  void resnet_step(std::int64_t width, std::int64_t side, std::int64_t batch) const {
    using example::resnet::ResNet18;
    training_step<ResNet18>(
        fmt::format("ResNet {}-{}", width, side), [=] { return ResNet18{width}; },
        devsel::randn({batch, 3, side, side}), batch);
  }

  void gpt_step(const example::gpt::Config& config) const {
    using Gpt = example::gpt::Gpt<float>;
    training_step<Gpt>(
        fmt::format("GPT {}-{}-{}-{}", config.context, config.width, config.heads, config.layers),
        [=] { return Gpt{config}; }, devsel::randint(256, {config.batch, config.context}),
        config.batch * config.context);
  }

  void frozen_resnet(std::int64_t width, std::int64_t side) const {
    const Floats image = devsel::randn({1, 3, side, side});
    auto models = one_each(suite_, [&](devsel::Device device) {
      devsel::manual_seed(0);
      example::resnet::ResNet18 model{width};
      model.to(device);
      model.eval();
      const devsel::Autocast autocast{precision_};
      return devsel::freeze(model, image.to(device));
    });
    suite_.measure(
        case_for(fmt::format("frozen ResNet {}-{}", width, side), 1),
        [&](devsel::Device device, const Floats& x) { return models.at(device)(x); }, image);
  }

 private:
  devsel::bench::Case case_for(const std::string& name, std::int64_t batch) const {
    devsel::bench::Case what{fmt::format("{}, {}", name, precision_), batch};
    // A sum that differs in its last bit may round the other way as the next layer's operand.
    if (precision_ != devsel::DType::float32) what.tolerance = 5e-2;
    return what;
  }

  template <class Model, class Make, class Input>
  void training_step(const std::string& name, Make make, const Input& batch,
                     std::int64_t labels) const {
    auto trainees = Trainee<Model>::on_each(suite_, make);
    const auto step = [&](devsel::Device device, const Input& x,
                          const devsel::Tensor<std::int64_t>& targets) {
      const devsel::Autocast autocast{precision_};
      return trainees.at(device).step(x, targets);
    };
    suite_.measure(case_for(name + " step", batch.size(0)), step, batch,
                   devsel::arange<std::int64_t>(labels) % 256);
  }

  Suite& suite_;
  devsel::DType precision_;
};

}  // namespace benchmark
