#pragma once

#include <memory>

namespace devsel::detail::gpu {

/// One of a library's descriptors, with the function that destroys it.
template <class Status>
using Owned = std::unique_ptr<void, Status (*)(void*)>;

/// Null if it could not be created.
template <class Status, class... Parameters, class... Arguments>
Owned<Status> created(Status (*destroy)(void*), Status (*create)(void**, Parameters...),
                      Arguments... arguments) {
  void* descriptor = nullptr;
  return {create(&descriptor, arguments...) == Status::success ? descriptor : nullptr, destroy};
}

}  // namespace devsel::detail::gpu
