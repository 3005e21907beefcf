#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <devsel/tensor/tensor.hpp>

namespace devsel::detail::mpi {

/// As in PyTorch's DistributedDataParallel.
inline constexpr std::size_t default_bucket_bytes = std::size_t{25} << 20;

/// Tensors of one dtype that are sent as one message, through host memory.
class Bucket {
 public:
  /// A tensor that is larger than `limit` gets a bucket to itself.
  bool has_room_for(const AnyTensor& tensor, std::size_t limit) const {
    const auto bytes = static_cast<std::size_t>(elements_) * element_size(tensor.dtype());
    return tensor.dtype() == tensors_.front().dtype() && bytes + tensor.nbytes() <= limit;
  }

  void add(const AnyTensor& tensor) {
    tensors_.push_back(tensor);
    elements_ += tensor.numel();
  }

  /// Allocates the message buffer, which is pinned if any of the tensors is on a GPU.
  AnyTensor make_message(const char* op) const {
    const DType dtype = tensors_.front().dtype();
    const bool pins = std::any_of(tensors_.begin(), tensors_.end(),
                                  [](const AnyTensor& tensor) { return tensor.is_cuda(); });
    return AnyTensor{pins ? allocate_pinned(op, {elements_}, dtype)
                          : allocate(op, {elements_}, dtype, Device{})};
  }

  // Neither of these waits for a GPU.

  void pack(const AnyTensor& message) const {
    for_each_place(
        message, [](const auto& tensor, const auto& place) { place.copy_(tensor, non_blocking); });
  }

  void unpack(const AnyTensor& message) const {
    for_each_place(
        message, [](const auto& tensor, const auto& place) { tensor.copy_(place, non_blocking); });
  }

 private:
  template <class Visit>
  void for_each_place(const AnyTensor& message, Visit visit) const {
    std::int64_t first = 0;
    for (const AnyTensor& tensor : tensors_) {
      visit(tensor, message.narrow(0, first, tensor.numel()).view(tensor.shape()));
      first += tensor.numel();
    }
  }

  std::vector<AnyTensor> tensors_;
  std::int64_t elements_ = 0;
};

/// Splits tensors into buckets by dtype and size only, so that ranks on different devices get the
/// same buckets.
inline std::vector<Bucket> buckets_of(const std::vector<AnyTensor>& tensors, std::size_t limit) {
  std::vector<Bucket> buckets;
  for (const AnyTensor& tensor : tensors) {
    if (tensor.numel() == 0) continue;
    if (buckets.empty() || !buckets.back().has_room_for(tensor, limit)) buckets.emplace_back();
    buckets.back().add(tensor);
  }
  return buckets;
}

/// What this rank does with its own values in an exchange.
struct Role {
  bool sends = true;
  bool receives = true;
};

/// Passes the tensors through `exchange(message)`, one bucket at a time. While one bucket is being
/// exchanged, the next can be downloaded from its GPU and the previous one uploaded.
template <class Exchange>
void exchange_in_buckets(const char* op, const std::vector<AnyTensor>& tensors, std::size_t limit,
                         Role role, Exchange exchange) {
  const NoGrad no_grad;
  const std::vector<Bucket> buckets = buckets_of(tensors, limit);
  const auto start = [&](std::size_t index) {
    if (index == buckets.size()) return AnyTensor{};
    AnyTensor message = buckets[index].make_message(op);
    if (role.sends) buckets[index].pack(message);
    return message;
  };

  AnyTensor next = start(0);
  for (std::size_t index = 0; index < buckets.size(); ++index) {
    const AnyTensor message = next;
    next = start(index + 1);
    exchange(message);
    if (role.receives) buckets[index].unpack(message);
  }
}

}  // namespace devsel::detail::mpi
