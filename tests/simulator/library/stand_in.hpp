#pragma once

// What the stand-ins for cuDNN and cuBLASLt share.

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <set>
#include <string_view>
#include <utility>

#include "cudart/call.hpp"
#include "cudart/handles.hpp"
#include "machine/calls.hpp"
#include "machine/diagnosis.hpp"
#include "memory/accessor.hpp"

namespace devsel::sim {

/// Ends the library call in progress with a status.
struct LibraryError {
  int status;
};

inline void require_or(int status, bool condition) {
  if (!condition) throw LibraryError{status};
}

/// Takes the lock, counts the call, applies injected faults, and runs `body`.
template <class Status>
Status library_call(Library library, std::string_view name, Status if_runtime_fails, Body body) {
  const MachineLock lock;
  if (const int injected = begin_call(library, name, current_device()); injected != 0)
    return static_cast<Status>(injected);
  try {
    return with_runtime(body) == cudaSuccess ? Status{} : if_runtime_fails;
  } catch (const LibraryError& error) {
    return static_cast<Status>(error.status);
  }
}

/// The objects of one type that the program has created and not destroyed.
template <class T>
class Live {
 public:
  static T* create(T value = {}) { return *all().insert(new T{std::move(value)}).first; }

  static T& at(const void* handle) {
    T* const object = static_cast<T*>(const_cast<void*>(handle));
    if (!all().contains(object))
      diagnose("a library was given ", Hex{address_of(handle)},
               ", which is no live descriptor of the right kind");
    return *object;
  }

  static void destroy(const void* handle) {
    T* const object = &at(handle);
    all().erase(object);
    delete object;
  }

 private:
  static std::set<T*>& all() {
    static auto* const objects = new std::set<T*>;
    return *objects;
  }
};

/// TF32 keeps ten bits of fraction, so a test can tell whether it was switched on.
inline float round_to_tf32(float value) {
  if (std::isnan(value)) return value;
  return std::bit_cast<float>((std::bit_cast<std::uint32_t>(value) + 0x1000) & ~0x1FFFU);
}

enum class Format { float16, bfloat16, float32, float64 };

/// An array in device memory.
struct Elements {
  const void* data;
  Format format;
  bool reads_as_tf32 = false;

  std::int64_t size() const {
    if (format == Format::float64) return 8;
    return format == Format::float32 ? 4 : 2;
  }

  double read(Accessor& memory, std::int64_t index) const {
    const std::byte* bytes =
        memory.touch<Access::read>(address(index), static_cast<std::size_t>(size()));
    const auto as = [&](auto value) {
      std::memcpy(static_cast<void*>(&value), bytes, sizeof value);
      return value;
    };
    if (format == Format::float64) return as(0.0);
    if (format == Format::float16) return static_cast<float>(as(__half{}));
    if (format == Format::bfloat16) return static_cast<float>(as(__nv_bfloat16{}));
    return reads_as_tf32 ? round_to_tf32(as(0.0F)) : as(0.0F);
  }

  void write(Accessor& memory, std::int64_t index, double value) const {
    const auto put = [&](auto stored) {
      std::memcpy(memory.touch<Access::write>(address(index), sizeof stored), &stored,
                  sizeof stored);
    };
    if (format == Format::float64) return put(value);
    const auto narrow = static_cast<float>(value);
    if (format == Format::float32) return put(narrow);
    format == Format::float16 ? put(__half{narrow}) : put(__nv_bfloat16{narrow});
  }

 private:
  Address address(std::int64_t index) const {
    return address_of(data) + static_cast<Address>(index * size());
  }
};

/// Writes to both ends of a workspace, which finds one that is too small or shared with another
/// stream.
inline void use_workspace(Accessor& memory, const void* workspace, std::size_t bytes) {
  if (bytes == 0) return;
  *memory.touch<Access::write>(address_of(workspace), 1) = std::byte{0xFF};
  *memory.touch<Access::write>(address_of(workspace) + bytes - 1, 1) = std::byte{0xFF};
}

/// The stream, which must be on the GPU that the handle was made on, and that GPU current.
inline Stream& stream_for(int handle_device, cudaStream_t handle) {
  Stream& stream = resolve(handle);
  if (handle_device != current_device() || handle_device != stream.id.device)
    diagnose("a library's handle for cuda:", handle_device, " was used on another GPU");
  machine().counters.kernel_streams.insert(stream.id);
  return stream;
}

}  // namespace devsel::sim
