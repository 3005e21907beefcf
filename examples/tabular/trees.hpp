#pragma once

#include <devsel/xgboost.hpp>

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>

#include "folds.hpp"
#include "settings.hpp"

namespace example {

/// A random forest or boosted trees.
class Trees {
 public:
  static devsel::Device select_device(const std::string& request) {
    const devsel::Device device = devsel::xgboost::select_device(request);
    if (request == "auto" && device.is_cpu())
      fmt::print(stderr, "Training on the CPU: {}\n", devsel::xgboost::status());
    return device;
  }

  static std::string hyperparameters(const Settings& settings) {
    std::string shared = fmt::format(R"("trees": {}, "depth": {}, "feature_share": {})",
                                     settings.trees, settings.depth, settings.feature_share);
    if (settings.model == "forest") return shared;
    return fmt::format(R"({}, "shrinkage": {})", shared, settings.shrinkage);
  }

  /// XGBoost works in float. Moving a column to start at zero keeps the digits that vary in a date,
  /// and changes no order, which is all that a tree sees.
  static Rows<float> prepare_table(const Rows<double>& table) {
    namespace ds = devsel;
    const ds::Device device = table.features.device();
    auto least = ds::full<double>({table.features.size(1)}, INFINITY, device);
    auto most = -least;
    for_each_block(table.features, [&](const ds::Tensor<double>& block, std::int64_t /*first*/) {
      const auto columns = block.t().contiguous();
      const auto is_missing = ds::isnan(columns);
      least = ds::minimum(least, ds::amin(ds::where(is_missing, INFINITY, columns), 1));
      most = ds::maximum(most, ds::amax(ds::where(is_missing, -INFINITY, columns), 1));
    });
    const auto nearest_zero = ds::where(least > 0, least, ds::where(most < 0, most, 0));

    const auto features = ds::empty<float>(table.features.shape(), device);
    for_each_block(table.features, [&](const ds::Tensor<double>& block, std::int64_t first) {
      features.narrow(0, first, block.size(0)).copy_((block - nearest_zero).to<float>());
    });
    return {features, table.classes};
  }

  /// Trees need no scaling, and learn where to send a missing value.
  static Split<float> prepare_fold(Split<float> split) { return split; }

  /// Trains on the rows' device.
  Trees(const Rows<float>& rows, std::int64_t classes, const Settings& settings)
      : booster_{devsel::xgboost::Booster::train(rows.features, rows.classes,
                                                 parameters(classes, settings),
                                                 settings.model == "forest" ? 1 : settings.trees)} {
  }

  devsel::Tensor<std::int64_t> classify(const devsel::Tensor<float>& features) {
    const devsel::Tensor<float> scores = booster_.predict(features);
    return scores.dim() == 1 ? (scores > 0.5).to<std::int64_t>() : devsel::argmax(scores, 1);
  }

 private:
  using Parameters = std::vector<devsel::xgboost::Parameter>;

  static Parameters parameters(std::int64_t classes, const Settings& settings) {
    Parameters all{{"objective", classes == 2 ? "binary:logistic" : "multi:softprob"},
                   {"max_depth", settings.depth},
                   {"colsample_bynode", settings.feature_share},
                   {"seed", static_cast<std::int64_t>(settings.seed)}};
    if (classes > 2) all.emplace_back("num_class", classes);

    // A forest is one round of many trees, each on a sample of the rows, as in XGBRFClassifier.
    const Parameters forest{{"num_parallel_tree", settings.trees},
                            {"subsample", 0.8},
                            {"learning_rate", 1},
                            {"lambda", 1e-5}};
    if (settings.model == "forest") {
      all.insert(all.end(), forest.begin(), forest.end());
    } else {
      all.emplace_back("learning_rate", settings.shrinkage);
    }
    return all;
  }

  devsel::xgboost::Booster booster_;
};

}  // namespace example
