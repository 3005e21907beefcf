#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>

#include <devsel/runtime/memory/storage.hpp>

namespace devsel::detail::cpu {

/// Temporary memory for a kernel. It comes from the tensors' allocator, whose cache usually avoids
/// new page faults.
template <class T>
class Scratch {
 public:
  /// Uninitialised.
  explicit Scratch(std::int64_t count)
      : storage_{make_storage(static_cast<std::size_t>(count) * sizeof(T), Device{})} {}

  static Scratch zeroed(std::int64_t count) {
    Scratch scratch{count};
    std::memset(scratch.data(), 0, scratch.storage_->bytes());
    return scratch;
  }

  T* data() const { return reinterpret_cast<T*>(storage_->data()); }

 private:
  std::shared_ptr<Storage> storage_;
};

}  // namespace devsel::detail::cpu
