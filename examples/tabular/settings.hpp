#pragma once

#include <cstdint>
#include <string>

namespace example {

struct Settings {
  std::string table;
  std::string label;
  std::string features;
  std::string categories;
  int header = -1;

  std::string prepare_device = "auto";
  std::string train_device = "auto";
  std::string model = "network";
  std::int64_t folds = 5;
  std::uint64_t seed = 0;

  // For a network.
  std::int64_t hidden = 64;
  std::int64_t epochs = 30;
  std::int64_t batch_size = 64;
  double lr = 3e-3;
  double weight_decay = 1e-2;

  // For trees.
  int trees = 100;
  int depth = 6;
  double feature_share = 0.8;
  double shrinkage = 0.3;
};

}  // namespace example
