#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <opencv2/core.hpp>
#include <utility>
#include <vector>

#include <devsel/ops/factories/borrow.hpp>
#include <devsel/views/lending.hpp>

namespace devsel {
namespace detail::opencv {

struct SharedType {
  DType dtype;
  int depth;
};

inline constexpr SharedType shared_types[] = {{DType::uint8, CV_8U},    {DType::int8, CV_8S},
                                              {DType::int32, CV_32S},   {DType::float16, CV_16F},
                                              {DType::float32, CV_32F}, {DType::float64, CV_64F}};

inline DType dtype_for(int depth) {
  for (const SharedType& type : shared_types) {
    if (type.depth == depth) return type.dtype;
  }
  fail<Error>("from_opencv: devsel has no {}; convertTo CV_32S or CV_32F first",
              cv::depthToString(depth));
}

inline int depth_for(DType dtype) {
  for (const SharedType& type : shared_types) {
    if (type.dtype == dtype) return type.depth;
  }
  fail<Error>("to_opencv: OpenCV has no {}; convert the tensor with .to<T>() first", dtype);
}

/// A Mat frees its memory through an allocator. This one lets go of a storage instead.
class StorageReleaser : public cv::MatAllocator {
 public:
  /// Never destroyed, since a Mat may be a global.
  static const StorageReleaser& shared() {
    static const auto* releaser = new StorageReleaser;
    return *releaser;
  }

  /// Makes `mat` and its copies keep `storage` alive.
  void attach(cv::Mat& mat, std::shared_ptr<Storage> storage) const {
    auto record = std::make_unique<cv::UMatData>(this);
    record->data = record->origdata = mat.data;
    record->size = static_cast<std::size_t>(mat.dataend - mat.datastart);
    record->userdata = new std::shared_ptr<Storage>{std::move(storage)};
    record->refcount = 1;
    mat.u = record.release();
  }

  void deallocate(cv::UMatData* record) const override {
    delete static_cast<std::shared_ptr<Storage>*>(record->userdata);
    delete record;
  }

  cv::UMatData* allocate(int dims, const int* sizes, int type, void* data, std::size_t* steps,
                         cv::AccessFlag access, cv::UMatUsageFlags usage) const override {
    return cv::Mat::getStdAllocator()->allocate(dims, sizes, type, data, steps, access, usage);
  }

  bool allocate(cv::UMatData* record, cv::AccessFlag access,
                cv::UMatUsageFlags usage) const override {
    return cv::Mat::getStdAllocator()->allocate(record, access, usage);
  }
};

/// The steps in bytes of a Mat whose first `dims` dimensions are the layout's, and whose channels
/// are the rest. A Mat's last dimension has no gaps, and each other one steps over those after it.
inline std::vector<std::size_t> steps_of(const Layout& layout, int dims, DType dtype) {
  std::vector<std::size_t> steps(layout.shape.size());
  std::int64_t extent = 1;
  for (int d = layout.dim() - 1; d >= 0; --d) {
    const std::int64_t stride = layout.shape[d] == 1 ? extent : layout.strides[d];
    if (d >= dims - 1 ? stride != extent : stride < extent) {
      fail<ShapeError>("to_opencv: a Mat cannot have shape {} with strides {}; call contiguous()",
                       layout.shape, layout.strides);
    }
    steps[static_cast<std::size_t>(d)] = static_cast<std::size_t>(stride) * element_size(dtype);
    extent = stride * layout.shape[d];
  }
  return steps;
}

}  // namespace detail::opencv

/// A tensor over a Mat's memory, which it keeps alive as another Mat would. An image gives
/// [rows, columns, channels], or [rows, columns] if it has one channel.
inline AnyTensor from_opencv(const cv::Mat& mat) {
  if (mat.dims == 0) throw Error("from_opencv: the Mat is empty, as after an imread that failed");
  const DType dtype = detail::opencv::dtype_for(mat.depth());

  Shape shape;
  Shape strides;
  for (int d = 0; d < mat.dims; ++d) {
    shape.push_back(mat.size[d]);
    strides.push_back(static_cast<std::int64_t>(mat.step1(d)));
  }
  if (mat.channels() > 1) {
    shape.push_back(mat.channels());
    strides.push_back(1);
  }
  return AnyTensor{detail::borrowed(mat.data, shape, strides, dtype, DeviceType::cpu,
                                    detail::Ownership::borrowed, std::make_shared<cv::Mat>(mat))};
}

/// A Mat over a CPU tensor's memory, which it keeps alive. Three dimensions are rows, columns and
/// channels, and one is a column. Any other number of them gives a Mat with one channel.
inline cv::Mat to_opencv(const AnyTensor& tensor) {
  detail::check_writable_by_others("to_opencv", tensor);
  const int depth = detail::opencv::depth_for(tensor.dtype());

  AnyTensor array = tensor;
  while (array.dim() < 2) array = array.unsqueeze(-1);
  const bool has_channels = array.dim() == 3;
  const int dims = has_channels ? 2 : array.dim();
  const std::int64_t channels = has_channels ? array.size(2) : 1;
  if (channels < 1 || channels > CV_CN_MAX) {
    detail::fail<ShapeError>("to_opencv: shape {} has {} channels, and a Mat has from 1 to {}",
                             tensor.shape(), channels, CV_CN_MAX);
  }

  std::vector<int> sizes;
  for (int d = 0; d < dims; ++d) {
    if (!std::in_range<int>(array.size(d)))
      detail::fail<ShapeError>("to_opencv: shape {} is too large for a Mat", tensor.shape());
    sizes.push_back(static_cast<int>(array.size(d)));
  }
  const int type = CV_MAKETYPE(depth, static_cast<int>(channels));
  if (array.numel() == 0) return {sizes, type};

  void* data = nullptr;
  detail::visit_dtype(array.dtype(), [&]<class T>() { data = array.as<T>().data_ptr(); });
  const detail::TensorState& state = *handle_of(array);
  cv::Mat mat(sizes, type, data, detail::opencv::steps_of(state.layout, dims, state.dtype).data());
  detail::opencv::StorageReleaser::shared().attach(mat, state.storage);
  return mat;
}

}  // namespace devsel
