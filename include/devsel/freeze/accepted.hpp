#pragma once

#include <devsel/core/error.hpp>
#include <devsel/freeze/kernel_copy.hpp>

namespace devsel::detail::freezing {

/// A kernel that a library may decline, but did not while it was traced.
template <class Request>
struct Accepted {
  Request request;  ///< First, so that its pointers keep their positions.
  ErasedKernel kernel;

  /// Returns false if `copy` is a Request that was declined.
  static bool wrap(KernelCopy& copy) {
    const auto* traced = copy.as<Request>();
    if (traced == nullptr) return true;
    if (!*traced->is_done) return false;

    KernelCopy accepted =
        KernelCopy::of(Accepted{*traced, copy.erased_form()}, {},
                       [](const Accepted& self, const CudaTarget& on) { self.run(&on); });
    accepted.pointers = copy.pointers;
    copy = std::move(accepted);
    return true;
  }

  void run(const CudaTarget* target) const {
    bool is_done = false;
    Accepted own = *this;
    own.request.is_done = &is_done;
    own.kernel.arguments = &own.request;
    own.kernel.run(own.kernel, target);
    if (!is_done)
      throw DeviceError(
          "a frozen model's half-precision step can no longer run in cuBLAS or cuDNN; free some "
          "GPU memory, or freeze it again");
  }

  friend void run_on_cpu(const Accepted& self) { self.run(nullptr); }
};

}  // namespace devsel::detail::freezing
