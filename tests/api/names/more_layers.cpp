// The layers, optimisers and schedulers that the manual lists beyond those of training.cpp.

#include "use.hpp"

namespace names {

namespace nn = ds::nn;

/// Naming a type is enough to keep it, and does not compile its kernels.
template <class... Types>
constexpr bool exist = (std::is_class_v<Types> && ...);

static_assert(
    exist<nn::EmbeddingBag<float>, nn::Conv1d<float>, nn::Conv3d<float>, nn::ConvTranspose1d<float>,
          nn::ConvTranspose2d<float>, nn::ConvTranspose3d<float>, nn::MaxPool1d, nn::MaxPool3d,
          nn::AvgPool1d, nn::AvgPool3d, nn::AdaptiveAvgPool1d, nn::AdaptiveAvgPool3d,
          nn::AdaptiveMaxPool1d, nn::AdaptiveMaxPool2d, nn::AdaptiveMaxPool3d, nn::MaxUnpool1d,
          nn::MaxUnpool2d, nn::MaxUnpool3d, nn::Unfold, nn::Fold, nn::Upsample, nn::Unflatten,
          nn::PixelShuffle, nn::PixelUnshuffle>);
static_assert(exist<nn::ZeroPad1d, nn::ZeroPad2d, nn::ZeroPad3d, nn::ConstantPad1d,
                    nn::ConstantPad2d, nn::ConstantPad3d, nn::ReflectionPad1d, nn::ReflectionPad2d,
                    nn::ReflectionPad3d, nn::ReplicationPad1d, nn::ReplicationPad2d,
                    nn::ReplicationPad3d, nn::CircularPad1d, nn::CircularPad2d, nn::CircularPad3d>);
static_assert(exist<nn::BatchNorm3d<float>, nn::InstanceNorm1d<float>, nn::InstanceNorm2d<float>,
                    nn::InstanceNorm3d<float>, nn::GroupNorm<float>, nn::RMSNorm<float>,
                    nn::Dropout1d, nn::Dropout2d, nn::Dropout3d>);
static_assert(
    exist<nn::ReLU6, nn::LeakyReLU, nn::PReLU<float>, nn::ELU, nn::SELU, nn::CELU, nn::Mish,
          nn::GLU, nn::LogSigmoid, nn::Hardsigmoid, nn::Hardswish, nn::Hardtanh, nn::Tanhshrink,
          nn::Hardshrink, nn::Softshrink, nn::Softplus, nn::Softsign, nn::Threshold, nn::LogSoftmax,
          nn::Softmin, nn::CosineSimilarity, nn::PairwiseDistance>);
static_assert(
    exist<nn::RNN<float>, nn::GRU<float>, nn::RNNCell<float>, nn::LSTMCell<float>,
          nn::GRUCell<float>, nn::MultiheadAttention<float>, nn::TransformerEncoderLayer<float>,
          nn::TransformerDecoderLayer<float>, nn::Transformer<float>, nn::TransformerEncoder<float>,
          nn::TransformerDecoder<float>>);
static_assert(
    exist<nn::NLLLoss, nn::BCELoss, nn::L1Loss, nn::SmoothL1Loss, nn::HuberLoss, nn::KLDivLoss,
          nn::CTCLoss, nn::MarginRankingLoss, nn::CosineEmbeddingLoss, nn::TripletMarginLoss>);

void functions_of_layers(const Floats& x, const Indices& index) {
  are<Floats>(ds::conv1d(x, x), ds::conv3d(x, x), ds::conv_transpose1d(x, x),
              ds::conv_transpose2d(x, x), ds::conv_transpose3d(x, x), ds::max_pool1d(x, 2),
              ds::max_pool3d(x, 2), ds::max_pool2d_with_indices(x, 2).values, ds::avg_pool1d(x, 2),
              ds::avg_pool3d(x, 2), ds::adaptive_max_pool2d(x, 2), ds::max_unpool2d(x, index, 2),
              ds::unfold(x, 2), ds::fold(x, 4, 2), ds::group_norm(x, 2), ds::instance_norm(x),
              ds::rms_norm(x, {4}), ds::dropout2d(x), ds::gelu(x, ds::GeluForm::tanh),
              ds::interpolate(x, {.size = {8, 8}, .mode = ds::Interpolation::bilinear}),
              ds::grid_sample(x, x, {.padding_mode = ds::GridPadding::border}),
              ds::affine_grid(x, {1, 1, 2, 2}));
  are<Floats>(ds::relu6(x), ds::leaky_relu(x), ds::prelu(x, x), ds::elu(x), ds::selu(x),
              ds::celu(x), ds::mish(x), ds::glu(x), ds::logsigmoid(x), ds::hardsigmoid(x),
              ds::hardswish(x), ds::hardtanh(x), ds::tanhshrink(x), ds::hardshrink(x),
              ds::softshrink(x), ds::softplus(x), ds::softsign(x), ds::threshold(x, 0, 1),
              ds::softmin(x, 0));
  are<Floats>(ds::nll_loss(x, index), ds::binary_cross_entropy(x, x), ds::l1_loss(x, x),
              ds::smooth_l1_loss(x, x, {.beta = 1}), ds::huber_loss(x, x, {.delta = 1}),
              ds::kl_div(x, x, {.reduction = ds::Reduction::batchmean, .log_target = true}),
              ds::margin_ranking_loss(x, x, x), ds::cosine_embedding_loss(x, x, x),
              ds::triplet_margin_loss(x, x, x), ds::cross_entropy(x, x, {.label_smoothing = 0.1}));
}

void initialising(const Floats& x) {
  nn::init::trunc_normal_(x);
  nn::init::zeros_(x);
  nn::init::ones_(x);
  nn::init::eye_(x);
  nn::init::orthogonal_(x);
  nn::init::xavier_uniform_(x);
  nn::init::xavier_normal_(x);
  nn::init::kaiming_uniform_(x);
  nn::init::kaiming_normal_(x);
}

void module_trees(nn::ModuleBase& base, nn::ModuleDict<>& parts, ds::Device device) {
  base.to_empty(device);
  base.load_state_dict(base.state_dict().subset("head."), true, true);
  are<std::size_t>(base.named_children().size(), base.named_modules().size(), parts.keys().size());
  are<bool>(parts.contains("head"));
}

void narrow_weights(const Floats& x) {
  const ds::Int8Blocks blocks{x};
  are<Floats>(blocks.to<float>(), nn::Linear<float, ds::Half>{nn::Linear<float>{2, 3}}(x));
  are<ds::Tensor<std::uint8_t>>(blocks.bytes());
}

void schedulers(const std::vector<ds::AnyTensor>& parameters) {
  namespace optim = ds::optim;
  optim::RMSprop optimizer{
      parameters,
      {.lr = 1, .alpha = 0.9, .eps = 1e-8, .weight_decay = 0, .momentum = 0, .centered = true}};
  optimizer.param_groups()[0]["lr"] = 0.1;

  static_assert(exist<optim::MultiStepLR, optim::ExponentialLR, optim::ConstantLR, optim::LinearLR,
                      optim::CosineAnnealingWarmRestarts, optim::OneCycleLR,
                      optim::ReduceLROnPlateau, optim::LambdaLR, optim::SequentialLR>);
  optim::LRScheduler any = optim::StepLR{optimizer, 1, {.gamma = 0.5}};
  any.load_state_dict(any.state_dict());
  are<double>(any.get_last_lr()[0], any.last_epoch());
}

}  // namespace names
