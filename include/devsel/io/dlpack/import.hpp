#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include <devsel/io/dlpack/exchange.hpp>
#include <devsel/runtime/streams/stream.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel {
namespace detail::dlpack {

inline std::string name_of(DLDataType type) {
  constexpr std::string_view kinds[] = {"int",    "uint",    "float", "handle",
                                        "bfloat", "complex", "bool"};
  const std::string name = type.code < std::size(kinds)
                               ? fmt::format("{}{}", kinds[type.code], type.bits)
                               : fmt::format("{}-bit type {}", type.bits, type.code);
  return type.lanes == 1 ? name : fmt::format("{}x{}", name, type.lanes);
}

inline DType dtype_in(const DLTensor& tensor) {
  const DLDataType theirs = tensor.dtype;
  for (std::size_t i = 0; i < ElementTypes::size; ++i) {
    const auto dtype = static_cast<DType>(i);
    const DLDataType ours = describe(dtype);
    if (ours.code == theirs.code && ours.bits == theirs.bits && theirs.lanes == 1) return dtype;
  }
  fail<Error>("from_dlpack: devsel has no {}; convert the tensor first", name_of(theirs));
}

inline Device device_in(const DLTensor& tensor) {
  const auto [type, index] = tensor.device;
  if (type == kDLCPU || type == kDLCUDAHost) return DeviceType::cpu;
  if (type == kDLCUDA) return resolve({DeviceType::cuda, index});
  fail<DeviceError>(
      "from_dlpack: device type {} is neither the CPU nor CUDA; move the tensor first",
      static_cast<int>(type));
}

inline Shape shape_in(const DLTensor& tensor, DType dtype) {
  if (tensor.ndim < 0 || tensor.ndim > max_dims) {
    fail<ShapeError>("from_dlpack: the tensor has {} dimensions, and the limit is {}", tensor.ndim,
                     max_dims);
  }
  Shape shape;
  for (int d = 0; d < tensor.ndim; ++d) shape.push_back(tensor.shape[d]);
  check_shape("from_dlpack", shape, dtype);
  return shape;
}

inline Layout layout_in(const DLTensor& tensor, DType dtype) {
  Layout layout = Layout::contiguous(shape_in(tensor, dtype));
  if (tensor.strides == nullptr || layout.numel() == 0) return layout;

  std::int64_t room = (INT64_MAX / static_cast<std::int64_t>(element_size(dtype))) - 1;
  for (int d = 0; d < layout.dim(); ++d) {
    // The stride of a dimension of size 1 is never used, so it may have any value.
    const std::int64_t steps = layout.shape[d] - 1;
    if (steps == 0) continue;

    const std::int64_t stride = tensor.strides[d];
    if (stride < 0) {
      fail<ShapeError>(
          "from_dlpack: dimension {} runs backwards (stride {}); copy the tensor first", d, stride);
    }
    if (stride > room / steps) {
      fail<ShapeError>("from_dlpack: stride {} of dimension {} overflows a 64-bit size", stride, d);
    }
    room -= steps * stride;
    layout.strides[d] = stride;
  }
  return layout;
}

inline std::byte* first_element(const DLTensor& tensor, DType dtype) {
  if (tensor.data == nullptr) throw Error("from_dlpack: the tensor has elements, but no data");

  std::byte* first = static_cast<std::byte*>(tensor.data) + tensor.byte_offset;
  if (reinterpret_cast<std::uintptr_t>(first) % element_size(dtype) != 0) {
    fail<Error>("from_dlpack: the data is not aligned for {}; copy the tensor first", dtype);
  }
  return first;
}

/// Blocks until the producer's copies to and from host memory have ended, if there can be any.
inline void wait_for_host_copies(const DLTensor& tensor, ForeignStream producer) {
  // PyTorch marks pinned memory as kDLCPU, and Python passes the default stream with any tensor.
  const bool is_pinned = tensor.device.device_type == kDLCUDAHost;
  if (!is_pinned && producer.value_or(nullptr) == nullptr) return;

  const cuda::Status status =
      gpus().in_use().empty() ? choose_automatically().status : cuda::Status{};
  if (!status.usable) {
    if (!is_pinned || !producer) return;
    fail<DeviceError>(
        "from_dlpack: cannot wait for the stream of a pinned tensor ({}); synchronise that stream "
        "yourself, and leave the argument out",
        status.message);
  }
  Gpu& gpu = gpu_for_host_memory();
  gpu.backend().synchronize(their_stream(gpu, producer));
}

inline Handle adopt(const DLTensor& tensor, bool is_read_only, std::shared_ptr<void> loan,
                    ForeignStream producer) {
  const DType dtype = dtype_in(tensor);
  const Layout layout = layout_in(tensor, dtype);
  const Device device = device_in(tensor);
  const std::size_t bytes = static_cast<std::size_t>(layout.span()) * element_size(dtype);
  std::byte* data = bytes == 0 ? nullptr : first_element(tensor, dtype);

  if (device.is_cpu()) {
    wait_for_host_copies(tensor, producer);
  } else if (producer) {
    const Timeline& ours = current_timeline(gpu_of(device));
    follow(ours.backend(), ours.native(), {*device.index(), *producer});
  }

  // Writing to elements that overlap would be a race.
  const Ownership ownership =
      is_read_only || layout.may_overlap() ? Ownership::read_only : Ownership::borrowed;
  return std::make_shared<TensorState>(
      borrow_storage(data, bytes, device, ownership, std::move(loan)), layout, dtype);
}

}  // namespace detail::dlpack

/// Returns a tensor that shares another library's memory. It takes ownership of `managed`, even if
/// it throws, and calls the deleter once the tensor and its views are destroyed and their work has
/// finished. On a GPU, work on the tensor waits for the work already queued in `producer`. For
/// pinned memory, this call waits for that work.
template <detail::dlpack::Managed Struct>
AnyTensor from_dlpack(Struct* managed, ForeignStream producer = {}) {
  if (managed == nullptr) throw Error("from_dlpack: the pointer is null");
  std::shared_ptr<Struct> loan{managed, [](Struct* self) {
                                 if (self->deleter != nullptr) self->deleter(self);
                               }};

  bool is_read_only = false;
  if constexpr (std::same_as<Struct, DLManagedTensorVersioned>) {
    // In another major version, only the deleter is guaranteed to be at the same offset.
    if (managed->version.major != DLPACK_MAJOR_VERSION) {
      detail::fail<Error>("from_dlpack: the tensor is in DLPack {}.{}, and devsel reads 1.x",
                          managed->version.major, managed->version.minor);
    }
    is_read_only = (managed->flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0;
  }
  return AnyTensor{
      detail::dlpack::adopt(managed->dl_tensor, is_read_only, std::move(loan), producer)};
}

}  // namespace devsel
