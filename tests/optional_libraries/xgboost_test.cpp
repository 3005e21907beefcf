#include <devsel/xgboost.hpp>

#include <cmath>
#include <cstdint>
#include <vector>

#include "io/files.hpp"

namespace devsel::test::xgboost_test {

using xgboost::Booster;

/// The first column is noise. The second splits the labels 4 and 12, and a gap in it means 12.
Tensor<float> features() { return tensor<float>({{5, 1}, {6, 2}, {5, 8}, {6, 9}, {5, NAN}}); }
Tensor<float> labels() { return tensor<float>({4, 4, 12, 12, 12}); }

/// With no penalty, each round closes half of the gap to its leaf's mean.
std::vector<xgboost::Parameter> halving() {
  return {
      {"max_depth", 1}, {"learning_rate", 0.5}, {"lambda", 0}, {"base_score", 0}, {"max_bin", 16}};
}

TEST_CASE("boosting on tensors of any type and strides gives the values worked out by hand") {
  Booster booster = Booster::train(features(), labels(), halving(), 2);
  const Tensor<float> first = booster.predict(features());
  check_values(booster.predict(tensor<std::int64_t>({{0, 100}})), {9});
  check_values(first, {3, 3, 9, 9, 9});

  const auto by_columns = features().to<double>().t().contiguous().t();
  const auto targets = stack({labels(), labels() * -2}).t().to<std::int32_t>();
  check_values(Booster::train(by_columns, targets.select(1, 1), halving(), 1).predict(by_columns),
               {-4, -4, -12, -12, -12});
  check_values(Booster::train(features(), targets, halving(), 1).predict(features())[4], {6, -12});
}

TEST_CASE("a booster is saved and loaded in either of XGBoost's formats") {
  const TemporaryFolder folder;
  const Booster booster = Booster::train(features(), labels(), halving(), 2);
  for (const char* name : {"model.json", "model.ubj"}) {
    booster.save(folder / name);
    check_values(Booster::load(folder / name).predict(features()), {3, 3, 9, 9, 9});
  }
  for (const std::string name : {"booster.json", "booster.ubj"}) {
    check_values(Booster::load(file("fixtures/stored/0.2/" + name)).predict(features()),
                 {3, 3, 9, 9, 9});
  }
  CHECK(contents_of(folder / "model.json").starts_with("{\"learner\""));
  check_rejected(Booster::load, "{\"learner\": 1}", "XGBoost cannot read it");
  check_rejected(Booster::load, "", "not a model");
}

TEST_CASE("what XGBoost cannot take is an error that names it") {
  const Tensor<float> x = features();
  CHECK_ERROR(ShapeError, "[4] do not match", Booster::train(x, labels().slice(0, 1)));
  CHECK_ERROR(ShapeError, "[5] are not [rows, columns]", Booster::train(labels(), labels()));
  CHECK_ERROR(Error, "bfloat16", Booster::train(x.to<BFloat16>(), labels()));
  CHECK_ERROR(Error, "NaN", Booster::train(x, x.select(1, 1)));
  CHECK_ERROR(Error, "max_depth", Booster::train(x, labels(), {{"max_depth", -1}}));
  CHECK_ERROR(Error, "tensors' device", Booster::train(x, labels(), {{"device", "cuda"}}));
  CHECK_ERROR(Error, "Booster::predict", Booster::train(x, labels()).predict(x.slice(1, 1)));
}

// ./dev installs a build of XGBoost that has no CUDA.
TEST_CASE("a GPU that XGBoost cannot use is left for the CPU only by \"auto\"", "[cuda]") {
  REQUIRE(!xgboost::has_cuda());
  CHECK(xgboost::select_device().is_cpu());
  check_contains(xgboost::status(), "XGBoost was built without CUDA");
  CHECK_ERROR(DeviceError, "without CUDA", xgboost::select_device("cuda"));
  CHECK_ERROR(DeviceError, "without CUDA", Booster::train(features().cuda(), labels().cuda()));
}

}  // namespace devsel::test::xgboost_test
