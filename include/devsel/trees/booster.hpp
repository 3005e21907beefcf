#pragma once

#include <xgboost/c_api.h>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <devsel/backend/cpu/threads/threads.hpp>
#include <devsel/core/option_checks.hpp>
#include <devsel/io/common/atomic_file.hpp>
#include <devsel/io/common/input_file.hpp>
#include <devsel/ops/factories/borrow.hpp>
#include <devsel/trees/matrix.hpp>

namespace devsel::xgboost {

/// One of XGBoost's own parameters, as in `{"max_depth", 6}`.
struct Parameter {
  /// The value is a number, a bool or text.
  Parameter(std::string key, const auto& setting)
      : name{std::move(key)}, value{fmt::format("{}", setting)} {}

  std::string name;   ///< As XGBoost spells it.
  std::string value;  ///< As text.
};

/// A model that XGBoost has trained. Use it on one thread at a time.
class Booster {
 public:
  /// Trains for `rounds` on the tensors' device. `features` is [rows, columns], where NaN is a
  /// missing value, and `labels` is [rows] or [rows, targets].
  static Booster train(const AnyTensor& features, const AnyTensor& labels,
                       const std::vector<Parameter>& parameters = {}, int rounds = 10) {
    constexpr const char* op = "Booster::train";
    check_training_rows(op, features, labels);
    detail::check_at_least(op, "rounds", rounds, 1);

    std::string config = fmt::format(R"("missing": NaN, "nthread": {})", get_num_threads());
    for (const auto& [name, value] : parameters) {
      if (name == "device" || name == "nthread" || name == "n_jobs") {
        detail::fail<Error>("{}: leave out \"{}\"; the tensors' device and set_num_threads decide",
                            op, name);
      }
      // The bins are made with the matrix, so that must know their number too.
      if (name == "max_bin") config += fmt::format(R"(, "max_bin": {})", value);
    }
    const AnyTensor targets = labels.dim() == 1 ? labels.unsqueeze(1) : labels;
    const auto matrix =
        detail::trees::TrainingRows{op, features, targets}.binned('{' + config + '}');

    Booster booster{op, matrix.get()};
    booster.run_on(op, features.device());
    booster.set(op, {"validate_parameters", 1});
    for (const Parameter& parameter : parameters) booster.set(op, parameter);
    for (int round = 0; round < rounds; ++round)
      detail::trees::check(op, XGBoosterUpdateOneIter(booster.handle(), round, matrix.get()));

    // Otherwise it would keep its gradients and predictions for every training row.
    detail::trees::check(op, XGBoosterReset(booster.handle()));
    return booster;
  }

  /// Reads a model in XGBoost's JSON or UBJSON.
  static Booster load(const std::filesystem::path& path) {
    constexpr const char* op = "Booster::load";
    const detail::io::InputFile file{op, path};
    const std::string content = file.text(0, file.size());
    if (!content.starts_with('{')) file.reject("this is not a model in XGBoost's JSON or UBJSON");

    Booster booster{op, nullptr};
    if (XGBoosterLoadModelFromBuffer(booster.handle(), content.data(), content.size()) != 0)
      file.reject("XGBoost cannot read it: {}", detail::trees::last_error());
    return booster;
  }

  /// Writes JSON if the name ends in .json, and otherwise UBJSON, as XGBoost does.
  void save(const std::filesystem::path& path) const {
    constexpr const char* op = "Booster::save";
    const char* config =
        path.extension() == ".json" ? R"({"format": "json"})" : R"({"format": "ubj"})";
    bst_ulong size = 0;
    const char* bytes = nullptr;
    detail::trees::check(op, XGBoosterSaveModelToBuffer(handle(), config, &size, &bytes));

    detail::io::AtomicFile file{op, path};
    file.write(std::as_bytes(std::span{bytes, size}));
    file.commit();
  }

  /// [rows] or [rows, outputs], on the device of `features`.
  Tensor<float> predict(const AnyTensor& features) {
    constexpr const char* op = "Booster::predict";
    check_features(op, features);
    const std::string rows = detail::trees::array_interface(op, features);
    run_on(op, features.device());

    constexpr const char* config = R"({"type": 0, "training": false, "iteration_begin": 0, )"
                                   R"("iteration_end": 0, "strict_shape": false, "missing": NaN})";
    const bst_ulong* sizes = nullptr;
    bst_ulong dims = 0;
    const float* values = nullptr;
    const auto run = features.is_cuda() ? XGBoosterPredictFromCudaArray : XGBoosterPredictFromDense;
    detail::trees::check(op, run(handle(), rows.c_str(), config, nullptr, &sizes, &dims, &values));

    // XGBoost works on a stream of its own, and reuses this memory in its next call.
    cuda::synchronize(features.device());
    Tensor<float> result =
        borrow(values, std::vector(sizes, sizes + dims), features.device()).clone();
    cuda::synchronize(features.device());
    return result;
  }

  /// For the rest of XGBoost's C API.
  BoosterHandle handle() const { return handle_.get(); }

 private:
  Booster(const char* op, DMatrixHandle matrix) {
    BoosterHandle created = nullptr;
    detail::trees::check(op, XGBoosterCreate(&matrix, matrix == nullptr ? 0 : 1, &created));
    handle_.reset(created);
  }

  static void check_features(const char* op, const AnyTensor& features) {
    if (features.dim() != 2 || features.numel() == 0)
      detail::fail<ShapeError>("{}: features of shape {} are not [rows, columns]", op,
                               features.shape());
  }

  static void check_training_rows(const char* op, const AnyTensor& features,
                                  const AnyTensor& labels) {
    check_features(op, features);
    detail::check_same_device(op, features.device(), labels.device());
    if (labels.dim() < 1 || labels.dim() > 2 || labels.size(0) != features.size(0)) {
      detail::fail<ShapeError>("{}: labels of shape {} do not match features of shape {}", op,
                               labels.shape(), features.shape());
    }
  }

  void set(const char* op, const Parameter& parameter) const {
    detail::trees::check(
        op, XGBoosterSetParam(handle(), parameter.name.c_str(), parameter.value.c_str()));
  }

  /// Any setting makes XGBoost configure itself again, which is slower than a small prediction.
  void run_on(const char* op, Device device) {
    const std::pair placement{device, get_num_threads()};
    if (placement == placement_) return;
    set(op, {"device", device});
    set(op, {"nthread", placement.second});
    placement_ = placement;
  }

  detail::trees::Owned handle_{nullptr, XGBoosterFree};
  std::pair<Device, int> placement_;  ///< The device and the threads that XGBoost was given.
};

}  // namespace devsel::xgboost
