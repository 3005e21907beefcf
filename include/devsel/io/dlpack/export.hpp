#pragma once

#include <concepts>
#include <memory>
#include <optional>
#include <utility>

#include <devsel/io/dlpack/exchange.hpp>
#include <devsel/runtime/streams/stream.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel {
namespace detail::dlpack {

/// Keeps a storage alive while another library uses it. That library's work runs after all work
/// queued before the loan, and before all work queued after the loan ends.
class ExportedStorage {
 public:
  ExportedStorage(std::shared_ptr<Storage> storage, ForeignStream consumer)
      : storage_{std::move(storage)} {
    if (storage_->pending() == nullptr) return;
    Gpu& gpu = storage_->is_pinned() ? gpu_for_host_memory() : gpu_of(storage_->device());

    // Hold on to this stream so that it is not reused: the consumer may be working on it.
    stream_ = current_stream(gpu.device());
    ours_ = &current_timeline(gpu);
    theirs_ = their_stream(gpu, consumer);

    if (storage_->is_pinned()) {
      storage_->wait_for_host(Access::write);
    } else {
      storage_->pending()->expose_to(*ours_);
      follow(ours_->backend(), theirs_, ours_->native());
    }
  }

  /// A consumer calls the deleter once its work is queued, which may be long before that work runs.
  ~ExportedStorage() {
    if (ours_ == nullptr || forked_after_cuda_init) return;

    if (storage_->is_pinned()) {
      // Wait on the host: the stream may belong to any GPU, and an event can be recorded only on a
      // stream of the event's own GPU.
      best_effort([&] { ours_->backend().synchronize(theirs_); });
    } else {
      best_effort([&] { follow(ours_->backend(), ours_->native(), theirs_); });
      storage_->pending()->record_use(*ours_, ours_->advance(), Access::write);
    }
  }

  ExportedStorage(const ExportedStorage&) = delete;
  ExportedStorage& operator=(const ExportedStorage&) = delete;

 private:
  std::shared_ptr<Storage> storage_;
  std::optional<Stream> stream_;
  Timeline* ours_ = nullptr;
  NativeStream theirs_{};
};

/// A DLPack managed tensor, together with everything that it points to.
template <Managed Struct>
struct Export {
  Export(const TensorState& tensor, ForeignStream consumer)
      : loan{tensor.storage, consumer}, layout{tensor.layout} {
    const Device device = tensor.device();
    check_has_values("to_dlpack", device);

    // Some consumers ignore byte_offset, so `data` points at the first element.
    managed.dl_tensor = {
        .data = layout.numel() == 0 ? nullptr : tensor.data(),
        .device = {device.is_cuda() ? kDLCUDA : kDLCPU, device.index().value_or(0)},
        .ndim = layout.dim(),
        .dtype = describe(tensor.dtype),
        .shape = layout.shape.begin(),
        .strides = layout.strides.begin(),
        .byte_offset = 0};
    managed.manager_ctx = this;
    managed.deleter = [](Struct* self) { delete static_cast<Export*>(self->manager_ctx); };
  }

  ExportedStorage loan;
  Layout layout;
  Struct managed{};
};

}  // namespace detail::dlpack

/// Shares the tensor's memory with another library, which must call the result's deleter once. On a
/// GPU, the `consumer` stream waits for the tensor's pending work, and must exist until the deleter
/// is called. `to_dlpack<DLManagedTensor>` returns the struct used before DLPack 1.
template <detail::dlpack::Managed Struct = DLManagedTensorVersioned>
[[nodiscard]] Struct* to_dlpack(const AnyTensor& tensor, ForeignStream consumer = {}) {
  constexpr bool is_versioned = std::same_as<Struct, DLManagedTensorVersioned>;
  const detail::TensorState& state = *handle_of(tensor);
  const bool is_read_only = state.storage->ownership() == detail::Ownership::read_only;

  if (tensor.requires_grad()) {
    throw Error(
        "to_dlpack: the tensor requires grad, which DLPack cannot carry; detach() it first");
  }
  if (is_read_only && !is_versioned) {
    throw Error("to_dlpack: DLManagedTensor cannot say that memory is read-only; clone() it first");
  }

  Struct& managed = (new detail::dlpack::Export<Struct>{state, consumer})->managed;
  if constexpr (is_versioned) {
    managed.version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION};
    managed.flags = is_read_only ? DLPACK_FLAG_BITMASK_READ_ONLY : 0;
  }
  return &managed;
}

}  // namespace devsel
