#pragma once

#include <devsel/device.hpp>

#include <cstdint>
#include <stdexcept>
#include <string>

#include "folds.hpp"
#include "settings.hpp"

namespace example {

/// A network with one hidden layer, or with none.
class Network {
 public:
  static devsel::Device select_device(const std::string& request) {
    return devsel::select_device(request);
  }

  static std::string hyperparameters(const Settings& settings) {
    return fmt::format(
        R"("hidden": {}, "epochs": {}, "batch_size": {}, "lr": {}, "weight_decay": {})",
        settings.hidden, settings.epochs, settings.batch_size, settings.lr, settings.weight_decay);
  }

  static Rows<double> prepare_table(Rows<double> table) { return table; }

  /// Standardises both parts with the training part's statistics, so that nothing leaks from the
  /// test rows into training. A missing value is replaced by the mean.
  static Split<float> prepare_fold(const Split<double>& split) {
    namespace ds = devsel;
    const auto or_zero = [](const ds::Tensor<double>& x) { return ds::where(ds::isnan(x), 0, x); };
    const ds::Tensor<double>& known = split.train.features;
    const auto present = ds::sum(!ds::isnan(known), 0).to<double>();
    const auto mean = ds::sum(or_zero(known), 0) / present;
    const auto deviation = ds::sqrt(ds::sum(ds::square(or_zero(known - mean)), 0) / present);

    // A constant column's standard deviation is only the rounding error of its mean.
    const auto scale = ds::where(deviation > ds::abs(mean) * 1e-12, deviation, 1);
    const auto standardised = [&](const Rows<double>& rows) {
      return Rows<float>{or_zero((rows.features - mean) / scale).to<float>(), rows.classes};
    };
    return {standardised(split.train), standardised(split.test)};
  }

  /// Trains on the rows' device.
  Network(const Rows<float>& rows, std::int64_t classes, const Settings& settings)
      : model_{make_model(rows.features.size(1), settings.hidden, classes)
                   .to(rows.features.device())} {
    namespace ds = devsel;
    ds::optim::AdamW optimizer{model_.parameters(),
                               {.lr = settings.lr, .weight_decay = settings.weight_decay}};
    const ds::data::DataLoader loader{ds::data::TensorDataset{rows.features, rows.classes},
                                      {.batch_size = settings.batch_size, .shuffle = true}};
    for (std::int64_t epoch = 0; epoch < settings.epochs; ++epoch) {
      for (auto& [x, y] : loader) {
        optimizer.zero_grad();
        ds::cross_entropy(model_(x), y).backward();
        optimizer.step();
      }
    }
  }

  devsel::Tensor<std::int64_t> classify(const devsel::Tensor<float>& features) {
    namespace ds = devsel;
    const ds::NoGrad no_grad;
    const auto logits = model_(features);
    if (ds::any(ds::isnan(logits)).item())
      throw std::runtime_error("training diverged; lower --lr");
    return ds::argmax(logits, 1);
  }

 private:
  using Model = devsel::nn::Sequential<float>;

  static Model make_model(std::int64_t features, std::int64_t hidden, std::int64_t classes) {
    using Linear = devsel::nn::Linear<float>;
    if (hidden == 0) return Model{Linear{features, classes}};
    return Model{Linear{features, hidden}, devsel::nn::ReLU{}, Linear{hidden, classes}};
  }

  Model model_;
};

}  // namespace example
