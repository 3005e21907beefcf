#pragma once

#include <xgboost/c_api.h>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include <devsel/runtime/streams/stream.hpp>
#include <devsel/tensor/tensor.hpp>
#include <devsel/trees/selection.hpp>

// Hands tensors to XGBoost where they lie.

namespace devsel::detail::trees {

/// XGBoost's handles are all void pointers, each with its own function that frees it.
using Owned = std::unique_ptr<void, int (*)(void*)>;

inline std::string_view numpy_type(const char* op, DType dtype) {
  switch (dtype) {
    case DType::float32: return "<f4";
    case DType::float64: return "<f8";
    case DType::int32: return "<i4";
    case DType::int64: return "<i8";
    case DType::int8: return "<i1";
    case DType::uint8:
    case DType::boolean: return "<u1";
    default: fail<Error>("{}: XGBoost cannot read {}; convert it with .to<float>()", op, dtype);
  }
}

/// A matrix in the JSON of NumPy's array interface, once the work that writes it has finished.
inline std::string array_interface(const char* op, const AnyTensor& matrix) {
  check_has_values(op, matrix.device());
  if (matrix.is_cuda() && !xgboost::has_cuda()) fail<DeviceError>("{}: {}", op, lacks_cuda);

  const void* data = nullptr;
  visit_dtype(matrix.dtype(), [&]<class T>() { data = matrix.as<T>().data_ptr(); });
  current_stream(matrix.device()).synchronize();

  const auto bytes = static_cast<std::int64_t>(element_size(matrix.dtype()));
  return fmt::format(
      R"({{"data": [{}, true], "shape": {}, "strides": [{}, {}], "typestr": "{}", "version": 3}})",
      reinterpret_cast<std::uintptr_t>(data), matrix.shape(), matrix.stride(0) * bytes,
      matrix.stride(1) * bytes, numpy_type(op, matrix.dtype()));
}

/// Gives XGBoost all the training rows as one batch, which it reads several times to bin them.
class TrainingRows {
 public:
  TrainingRows(const char* op, const AnyTensor& features, const AnyTensor& labels)
      : op_{op},
        features_{array_interface(op, features)},
        labels_{array_interface(op, labels)},
        set_features_{features.is_cuda() ? XGProxyDMatrixSetDataCudaArrayInterface
                                         : XGProxyDMatrixSetDataDense} {
    DMatrixHandle proxy = nullptr;
    check(op, XGProxyDMatrixCreate(&proxy));
    proxy_.reset(proxy);
  }

  /// A QuantileDMatrix, which holds each value's bin and no copy of the value.
  Owned binned(const std::string& config) {
    DMatrixHandle matrix = nullptr;
    const int status = XGQuantileDMatrixCreateFromCallback(this, proxy_.get(), nullptr, rewind,
                                                           next, config.c_str(), &matrix);
    Owned owned{matrix, XGDMatrixFree};
    if (!failure_.empty()) throw Error(failure_);
    check(op_, status);
    return owned;
  }

 private:
  static void rewind(void* self) { static_cast<TrainingRows*>(self)->was_given_ = false; }

  /// An exception must not pass through XGBoost, so it is kept for `binned`.
  static int next(void* self) {
    auto& rows = *static_cast<TrainingRows*>(self);
    if (std::exchange(rows.was_given_, true)) return 0;
    try {
      void* proxy = rows.proxy_.get();
      check(rows.op_, rows.set_features_(proxy, rows.features_.c_str()));
      check(rows.op_, XGDMatrixSetInfoFromInterface(proxy, "label", rows.labels_.c_str()));
      return 1;
    } catch (const Error& error) {
      rows.failure_ = error.what();
      return 0;
    }
  }

  const char* op_;
  std::string features_;
  std::string labels_;
  int (*set_features_)(DMatrixHandle, const char*);
  Owned proxy_{nullptr, XGDMatrixFree};
  bool was_given_ = false;
  std::string failure_;
};

}  // namespace devsel::detail::trees
