#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <utility>
#include <vector>

#include <devsel/backend/cpu/reservation.hpp>
#include <devsel/runtime/memory/storage.hpp>

namespace devsel::detail::cpu {

/// Temporary memory for a kernel. It comes from the thread's reservation, or else from the tensors'
/// allocator, whose cache usually avoids new page faults.
template <class T>
class Scratch {
 public:
  /// Uninitialised.
  explicit Scratch(std::int64_t count) {
    const std::size_t bytes = static_cast<std::size_t>(count) * sizeof(T);
    if (reservation != nullptr) {
      start_ = reservation->scratch.used;
      data_ = reservation->scratch.take(bytes);
      end_ = reservation->scratch.used;
    }
    if (data_ != nullptr) return;
    storage_ = make_storage(bytes, Device{});
    data_ = storage_->data();
  }

  Scratch(Scratch&& other) noexcept
      : storage_{std::move(other.storage_)},
        data_{other.data_},
        start_{other.start_},
        end_{std::exchange(other.end_, 0)} {}

  ~Scratch() {
    if (end_ != 0 && reservation->scratch.used == end_) reservation->scratch.used = start_;
  }

  static Scratch zeroed(std::int64_t count) {
    Scratch scratch{count};
    std::memset(scratch.data_, 0, static_cast<std::size_t>(count) * sizeof(T));
    return scratch;
  }

  T* data() const { return static_cast<T*>(data_); }

 private:
  std::shared_ptr<Storage> storage_;
  void* data_ = nullptr;
  std::size_t start_ = 0;  ///< Its place in the reservation.
  std::size_t end_ = 0;
};

template <class T>
struct TableAllocator {
  using value_type = T;

  TableAllocator() = default;

  template <class U>
  TableAllocator(const TableAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) {
    void* reserved = reservation != nullptr ? reservation->tables.take(count * sizeof(T)) : nullptr;
    return reserved != nullptr ? static_cast<T*>(reserved) : std::allocator<T>{}.allocate(count);
  }

  void deallocate(T* items, std::size_t count) {
    if (reservation == nullptr || !reservation->tables.holds(items))
      std::allocator<T>{}.deallocate(items, count);
  }

  bool operator==(const TableAllocator&) const = default;
};

/// A small list that a kernel builds. It must end with the kernel, on the thread that made it.
template <class T>
using Table = std::vector<T, TableAllocator<T>>;

}  // namespace devsel::detail::cpu
