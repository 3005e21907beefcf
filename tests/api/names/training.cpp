#include <cstdio>

#include "use.hpp"

namespace names {

namespace nn = ds::nn;

struct Model : nn::Module<Model> {
  Floats weight, count;
  nn::Identity inner;

  void members(nn::Members& members) override {
    members.parameter("weight", weight);
    members.buffer("count", count);
    members.child("inner", inner);
  }
  std::string type_name() const override { return "Other"; }
  std::string extra_repr() const override { return "settings"; }
  Floats forward(const Floats& x) const { return inner(x); }
};

void modules(Model& model, nn::ModuleBase& base, const Floats& x, ds::Device device) {
  are<Floats>(model(x), std::as_const(model)(x));
  are<Model*>(&model.to(device), &model.cpu(), &model.cuda(), &model.train(), &model.train(false),
              &model.eval());
  model = Model{}.to(device).cpu().cuda().train().eval();

  base.to(device).train().train(false).eval().requires_grad_().requires_grad_(false).zero_grad();
  base.zero_grad(false);
  are<bool>(base.is_training());
  are<std::string>(base.type_name(), base.extra_repr(), base.str(), fmt::format("{}", model));
  are<nn::ModuleBase::NamedTensors>(base.named_parameters(), base.named_buffers());
  are<std::vector<ds::AnyTensor>>(base.parameters(), base.buffers());

  base.load_state_dict(base.state_dict());
  const ds::IncompatibleKeys keys = base.load_state_dict(base.state_dict(), false);
  are<std::vector<std::string>>(keys.missing_keys, keys.unexpected_keys);

  nn::init::uniform_(x);
  nn::init::uniform_(x, -1, 1);
  nn::init::normal_(x);
  nn::init::normal_(x, 0, 2);
  nn::init::constant_(x, 1);
  nn::utils::clip_grad_value_(base.parameters(), 1);
  are<ds::Tensor<double>>(nn::utils::clip_grad_norm_(base.parameters(), 1));
}

/// A layer's `forward` may also be called by name.
void forwards(const Floats& x, const auto&... layers) { are<Floats>(layers.forward(x)...); }

void layers_with_parameters(const Floats& x, const Indices& index) {
  const nn::Linear<float> linear{2, 3}, unbiased{2, 3, false},
      by_options{2, 3, nn::LinearOptions{.bias = false}};
  are<Floats>(linear(x), linear.weight, linear.bias);

  const nn::Conv2dOptions convolution{
      .stride = 2, .padding = 1, .dilation = 1, .groups = 1, .bias = false};
  const nn::Conv2d<float> conv{1, 2, 3}, strided{1, 2, {3, 5}, convolution};
  are<Floats>(conv(x), conv.weight, conv.bias);
  are<ds::ConvolutionOptions>(conv.options);

  const nn::BatchNormOptions batch{
      .eps = 1e-5, .momentum = 0.1, .affine = true, .track_running_stats = true, .bias = true};
  nn::BatchNorm2d<float> norm{4, batch};
  are<Floats>(nn::BatchNorm1d<float>{4}(x), norm(x), norm.weight, norm.bias, norm.running_mean,
              norm.running_var);
  are<Indices>(norm.num_batches_tracked);
  are<double>(norm.num_features, norm.eps, norm.momentum);

  const nn::LayerNormOptions layer{.eps = 1e-5, .elementwise_affine = true, .bias = true};
  const nn::LayerNorm<float> last{4}, last_two{{3, 4}, layer};
  are<Floats>(last(x), last.weight, last.bias);
  are<double>(last.eps, last.normalized_shape[0]);

  const nn::Embedding<float> table{9, 4}, padded{9, 4, nn::EmbeddingOptions{.padding_idx = 0}};
  are<Floats>(table(index), table.forward(index), table.weight);
  forwards(x, linear, conv, norm, last);
  are<std::optional<std::int64_t>>(table.padding_idx);
}

void layers_without_parameters(const Floats& x) {
  const nn::MaxPool2d largest{2, {.stride = 1}};
  const nn::AvgPool2d average{2, {.stride = 1}};
  const nn::AdaptiveAvgPool2d adaptive{1};
  const nn::Flatten flatten{1, 2};

  are<Floats>(nn::ReLU{}(x), nn::Sigmoid{}(x), nn::Tanh{}(x), nn::SiLU{}(x), nn::GELU{}(x),
              nn::Softmax{1}(x), nn::Dropout{}(x), nn::Flatten{}(x), nn::MaxPool2d{2}(x),
              nn::AvgPool2d{2}(x), adaptive(x));
  forwards(x, nn::Identity{}, nn::ReLU{}, nn::Sigmoid{}, nn::Tanh{}, nn::SiLU{}, nn::GELU{},
           nn::Softmax{1}, nn::Dropout{}, flatten, largest, average, adaptive);
  are<double>(nn::Dropout{0.1}.p, nn::Softmax{1}.dim, flatten.start_dim, flatten.end_dim);
  are<ds::Size2d>(largest.kernel_size, largest.options.padding, average.kernel_size,
                  average.options.padding, adaptive.output_size);
}

void containers(const Floats& x) {
  nn::Sequential<float> sequence{nn::Linear<float>{2, 3}, nn::ReLU{}}, none;
  sequence.append(nn::ReLU{});
  forwards(x, sequence);
  are<nn::ModuleBase*>(&sequence[0]);

  nn::ModuleList<nn::Linear<float>> list;
  list.append(nn::Linear<float>{2, 3}).emplace(3, 4);
  for (const auto& layer : list) are<Floats>(layer(x));
  are<Floats>(sequence(x), sequence.at<nn::Linear<float>>(0).weight, list[-1](x));
  are<std::size_t>(sequence.size(), list.size(), list.empty());
}

void optimisers(const std::vector<ds::AnyTensor>& parameters, ds::optim::Optimizer& optimizer) {
  namespace optim = ds::optim;
  const optim::SGDOptions sgd{
      .lr = 1, .momentum = 0.9, .dampening = 0, .weight_decay = 0, .nesterov = true};
  const optim::AdamOptions adam{.lr = 1, .betas = {0.9, 0.99}, .eps = 1e-8, .weight_decay = 0};
  const optim::AdamWOptions adamw{.lr = 1, .betas = {0.9, 0.99}, .eps = 1e-8, .weight_decay = 0};
  are<const optim::Optimizer&>(optim::SGD{parameters}, optim::SGD{parameters, sgd},
                               optim::Adam{parameters}, optim::Adam{parameters, adam},
                               optim::AdamW{parameters}, optim::AdamW{parameters, adamw});

  optimizer.zero_grad();
  optimizer.zero_grad(false);
  optimizer.step();
  optimizer.set_lr(optimizer.lr() / 2);
  optimizer.load_state_dict(optimizer.state_dict());
}

void loading(const Floats& x, const Indices& labels, ds::Device device) {
  namespace data = ds::data;
  const data::TensorDataset samples{x, labels};
  static_assert(data::Dataset<data::TensorDataset<float>>);
  const data::Transformed inputs{samples,
                                 [](const Floats& input, const Indices&) { return input; }};
  are<Floats>(std::get<0>(samples[0]), std::get<0>(samples.tensors()), inputs[0]);

  const data::LoaderOptions options{.batch_size = 8,
                                    .shuffle = true,
                                    .drop_last = true,
                                    .num_workers = 2,
                                    .prefetch = 2,
                                    .pin_memory = true,
                                    .device = device,
                                    .seed = 1,
                                    .shard = data::Shard{.index = 0, .count = 2}};
  data::DataLoader batches{samples, options}, one_by_one{samples};
  using Loader = decltype(batches);
  static_assert(std::input_iterator<Loader::Iterator>);
  batches.set_epoch(1);
  are<std::int64_t>(samples.size(), inputs.size(), batches.size(), batches.dataset().size());
  for (Loader::Batch& batch : batches) are<Floats>(std::get<0>(batch));
  for (auto& [input, label] : data::progress(batches)) are<Indices>(label);
  const data::Progress bar = data::progress(batches, "epoch 1", stdout);
}

}  // namespace names
