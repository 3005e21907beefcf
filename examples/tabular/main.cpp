// Cross-validates a classifier of a table's rows, and writes its results as JSON lines.

#include <devsel/device.hpp>

#include <cstdint>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

#include "../arguments.hpp"
#include "../stopwatch.hpp"
#include "network.hpp"
#ifdef HAS_XGBOOST
#include "trees.hpp"
#endif

namespace ds = devsel;

namespace {

using example::Settings;

/// Flushed, so that a job's log can be followed while it runs.
void write_line(const char* event, const std::string& members) {
  fmt::print("{{\"event\": \"{}\", {}}}\n", event, members);
  std::fflush(stdout);
}

template <class Model>
void cross_validate(const Settings& settings) {
  const ds::Device preparer = ds::select_device(settings.prepare_device);
  const ds::Device trainer = Model::select_device(settings.train_device);
  const std::string hyperparameters =
      fmt::format(R"("model": "{}", {}, "seed": {})", settings.model,
                  Model::hyperparameters(settings), settings.seed);
  ds::manual_seed(settings.seed);

  example::Stopwatch total;
  example::Stopwatch stage;
  const auto table = Model::prepare_table(example::read_table(settings).to(preparer));
  // XGBoost allocates for itself, and could not reuse what devsel has cached.
  ds::cuda::empty_cache();
  const double read = stage.lap(preparer);

  const std::int64_t rows = table.features.size(0);
  const std::int64_t features = table.features.size(1);
  const std::int64_t classes = ds::max(table.classes).item() + 1;
  if (rows < settings.folds) {
    throw std::runtime_error(fmt::format("{} rows are too few for {} folds", rows, settings.folds));
  }
  write_line("start",
             fmt::format(R"("rows": {}, "features": {}, "classes": {}, "folds": {}, )"
                         R"("prepare_device": "{}", "train_device": "{}", "threads": {}, {})",
                         rows, features, classes, settings.folds, preparer, trainer,
                         ds::get_num_threads(), hyperparameters));

  const auto fold_of_row = example::stratified_folds(table.classes, settings.folds);
  std::vector<double> accuracies;
  for (std::int64_t fold = 0; fold < settings.folds; ++fold) {
    const auto split = Model::prepare_fold(example::hold_out(table, fold_of_row == fold));
    const double prepare = stage.lap(preparer);

    const auto train_rows = split.train.to(trainer);
    const auto test_rows = split.test.to(trainer);
    const double transfer = stage.lap(trainer);

    Model model{train_rows, classes, settings};
    const double training = stage.lap(trainer);

    const auto is_right = model.classify(test_rows.features) == test_rows.classes;
    accuracies.push_back(ds::mean(is_right.template to<double>()).item());
    write_line("fold", fmt::format(R"("fold": {}, "accuracy": {:.6f}, "prepare_seconds": {:.6f}, )"
                                   R"("transfer_seconds": {:.6f}, "train_seconds": {:.6f}, )"
                                   R"("evaluate_seconds": {:.6f})",
                                   fold, accuracies.back(), prepare, transfer, training,
                                   stage.lap(trainer)));
  }

  const auto all = ds::from_vector(accuracies);
  write_line("summary", fmt::format(R"("mean_accuracy": {:.6f}, "accuracy_deviation": {:.6f}, )"
                                    R"("read_seconds": {:.6f}, "total_seconds": {:.6f}, {})",
                                    ds::mean(all).item(), ds::stddev(all).item(), read,
                                    total.lap(trainer), hyperparameters));
}

void run(const Settings& settings) {
  if (settings.model == "network") return cross_validate<example::Network>(settings);
  if (settings.model != "forest" && settings.model != "boosted")
    throw example::UsageError("--model must be network, forest or boosted");
  if (settings.feature_share <= 0 || settings.feature_share > 1)
    throw example::UsageError("--feature-share must be above 0, and at most 1");
#ifdef HAS_XGBOOST
  cross_validate<example::Trees>(settings);
#else
  throw std::runtime_error("this program was built without DEVSEL_WITH_XGBOOST");
#endif
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  example::Arguments arguments{"Cross-validates a classifier of a table, and prints JSON lines."};
  arguments.positional("TABLE", settings.table, "a CSV file of numbers, or a .parquet file");
  arguments.option("--label NAME", settings.label,
                   "the column to predict; in CSV, the last by default");
  arguments.option("--features A,B", settings.features, "the columns to use; by default, the rest");
  arguments.option("--categories A,B", settings.categories, "Parquet columns of text, to number");
  arguments.option("--header LINE", settings.header, "counted from 1; 0 is none, -1 finds it", -1);
  arguments.option("--prepare-device D", settings.prepare_device, "where to split and standardise");
  arguments.option("--train-device D", settings.train_device, "where to train and test");
  arguments.option("--folds N", settings.folds, "parts, each held out in turn", 2);
  arguments.option("--model NAME", settings.model, "network, forest or boosted");
  arguments.option("--hidden N", settings.hidden, "hidden units; 0 is logistic regression", 0);
  arguments.option("--epochs N", settings.epochs, "passes over the training rows", 1);
  arguments.option("--batch-size N", settings.batch_size, "rows in a step", 1);
  arguments.option("--lr X", settings.lr, "AdamW's learning rate", 0);
  arguments.option("--weight-decay X", settings.weight_decay, "AdamW's weight decay", 0);
  arguments.option("--trees N", settings.trees, "trees in the forest, or rounds of boosting", 1);
  arguments.option("--depth N", settings.depth, "the most splits from a root to a leaf", 1);
  arguments.option("--feature-share X", settings.feature_share,
                   "the share that each split may use");
  arguments.option("--shrinkage X", settings.shrinkage, "boosting's learning rate", 0);
  arguments.option("--seed N", settings.seed, "for the folds and the training");
  return arguments.run(argc, argv, [&] { run(settings); });
}
