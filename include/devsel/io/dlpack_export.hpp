#pragma once

#include <concepts>
#include <memory>
#include <optional>
#include <utility>

#include <devsel/io/dlpack_exchange.hpp>
#include <devsel/runtime/stream.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel {
namespace detail::dlpack {

/// A storage while another library has the use of it. That library's work on it comes after all
/// that was queued before the loan, and before all that is queued after.
class Loan {
 public:
  Loan(std::shared_ptr<Storage> storage, ForeignStream consumer) : storage_{std::move(storage)} {
    if (storage_->pending() == nullptr) return;
    Gpu& gpu = storage_->is_pinned() ? gpu_for_host_memory() : gpu_of(storage_->device());

    // The consumer may be working on this very stream, so it must not be leased out again.
    stream_ = current_stream(gpu.device());
    ours_ = &current_timeline(gpu);
    theirs_ = their_stream(gpu, consumer);

    if (storage_->is_pinned()) {
      storage_->wait_for_host(Access::write);
    } else {
      storage_->pending()->lend(*ours_);
      follow(ours_->backend(), theirs_, ours_->native());
    }
  }

  /// A consumer lets go once its work is queued, which is long before that work has run.
  ~Loan() {
    if (ours_ == nullptr || cuda_lost_to_fork) return;

    if (storage_->is_pinned()) {
      // The stream may be any GPU's, and an event can be recorded only on its own GPU's.
      best_effort([&] { ours_->backend().synchronize(theirs_); });
    } else {
      best_effort([&] { follow(ours_->backend(), ours_->native(), theirs_); });
      storage_->pending()->note(*ours_, ours_->advance(), Access::write);
    }
  }

  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;

 private:
  std::shared_ptr<Storage> storage_;
  std::optional<Stream> stream_;
  Timeline* ours_ = nullptr;
  NativeStream theirs_{};
};

/// A managed tensor, with all that it points to.
template <Managed Struct>
struct Export {
  Export(const TensorState& tensor, ForeignStream consumer)
      : loan{tensor.storage, consumer}, layout{tensor.layout} {
    const Device device = tensor.device();

    // Some consumers pass over byte_offset, so the pointer is to the first element.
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

  Loan loan;
  Layout layout;
  Struct managed{};
};

}  // namespace detail::dlpack

/// The tensor's memory for another library, which must call the result's deleter once. On a GPU,
/// `consumer` waits for the work pending on the tensor, and must exist until that call.
/// `to_dlpack<DLManagedTensor>` gives the struct from before DLPack 1.
template <detail::dlpack::Managed Struct = DLManagedTensorVersioned>
[[nodiscard]] Struct* to_dlpack(const AnyTensor& tensor, ForeignStream consumer = {}) {
  constexpr bool is_versioned = std::same_as<Struct, DLManagedTensorVersioned>;
  const detail::TensorState& state = *handle_of(tensor);
  const bool is_read_only = state.storage->tenure() == detail::Tenure::read_only;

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
