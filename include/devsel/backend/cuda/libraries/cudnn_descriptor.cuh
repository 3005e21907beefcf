#pragma once

#include <cstdint>

#include <devsel/backend/cuda/libraries/cudnn_api.cuh>
#include <devsel/backend/cuda/libraries/owned.cuh>

namespace devsel::detail::gpu {

/// An object of cuDNN's graph API. It becomes null at the first step that fails, and so does any
/// other that it is given to.
class CudnnDescriptor {
 public:
  using Api = CudnnApi;

  CudnnDescriptor(const Api& api, Api::Kind kind)
      : api_{&api}, handle_{nullptr, api.destroy_descriptor} {
    void* made = nullptr;
    if (api.create_descriptor(kind, &made) == Api::Status::success) handle_.reset(made);
  }

  void* get() const { return handle_.get(); }
  explicit operator bool() const { return handle_ != nullptr; }

  template <class Value>
  CudnnDescriptor& set(Api::Attribute which, Api::Type type, const Value* values,
                       std::int64_t count) {
    if (handle_ && api_->set_attribute(get(), which, type, count,
                                       static_cast<const void*>(values)) != Api::Status::success)
      handle_ = nullptr;
    return *this;
  }

  template <class Value>
  CudnnDescriptor& set(Api::Attribute which, Api::Type type, Value value) {
    return set(which, type, &value, 1);
  }

  CudnnDescriptor& set(Api::Attribute which, const CudnnDescriptor& other) {
    if (!other) handle_ = nullptr;
    return set(which, Api::Type::descriptor, other.get());
  }

  void finalize() {
    if (handle_ && api_->finalize(get()) != Api::Status::success) handle_ = nullptr;
  }

  /// Returns how many values it gave.
  template <class Value>
  std::int64_t read(Api::Attribute which, Api::Type type, Value* values,
                    std::int64_t wanted) const {
    std::int64_t count = 0;
    return handle_ && api_->get_attribute(get(), which, type, wanted, &count,
                                          static_cast<void*>(values)) == Api::Status::success
               ? count
               : 0;
  }

 private:
  const Api* api_;
  Owned<Api::Status> handle_;
};

}  // namespace devsel::detail::gpu
