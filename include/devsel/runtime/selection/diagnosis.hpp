#pragma once

#include <cstdlib>
#include <string>
#include <utility>

#include <devsel/runtime/selection/status.hpp>

namespace devsel::detail {

/// What is known when CUDA fails to start, or fails to run a kernel on one GPU.
struct Symptoms {
  int code = 0;  ///< A cudaError_t.
  std::string description;
  cuda::Version driver;
  cuda::Version runtime;
  std::string gpu;           ///< "cuda:0 (NVIDIA T4)", or empty if CUDA did not start.
  std::string architecture;  ///< That GPU's compute capability, as in "75".
};

inline cuda::Status unavailable(cuda::Reason reason, const std::string& why) {
  return {{}, false, reason, "CUDA is unavailable: " + why};
}

inline cuda::Status diagnose_driver(const Symptoms& symptoms) {
  if (!symptoms.driver) {
    return unavailable(cuda::Reason::no_driver,
                       "no NVIDIA driver was found; install one, or if this is a container, start "
                       "it with --gpus all (Docker) or --nv (Apptainer)");
  }
  return unavailable(cuda::Reason::old_driver,
                     "the driver supports CUDA " + symptoms.driver.str() +
                         " but this program needs " + symptoms.runtime.str() +
                         "; upgrade the driver, or build with an older toolkit");
}

inline cuda::Status diagnose_no_device() {
  if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES")) {
    return unavailable(cuda::Reason::hidden,
                       "CUDA_VISIBLE_DEVICES=\"" + std::string{visible} +
                           "\" leaves no GPU visible; unset it or name a GPU that exists");
  }
  return unavailable(cuda::Reason::no_device,
                     "the driver found no GPU; on a cluster, request one (Slurm: --gres=gpu:1)");
}

/// Turns a CUDA error into its likely cause and remedy. The codes are fixed by CUDA's ABI.
inline cuda::Status diagnose(const Symptoms& symptoms) {
  using enum cuda::Reason;
  const std::string gpu = symptoms.gpu.empty() ? "the GPU" : symptoms.gpu;
  const std::string rebuild = "; rebuild with -DCMAKE_CUDA_ARCHITECTURES=" + symptoms.architecture +
                              " (nvcc: -arch=sm_" + symptoms.architecture + ")";

  switch (symptoms.code) {
    case 35: return diagnose_driver(symptoms);
    case 100: return diagnose_no_device();
    case 34:
      return unavailable(stub_library,
                         "the toolkit's stub libcuda was loaded in place of the driver; take its "
                         "stubs folder off LD_LIBRARY_PATH");
    case 803:
      return unavailable(driver_mismatch,
                         "libcuda does not match the kernel driver; remove any libcuda that came "
                         "with a container, or reboot if the driver was just upgraded");
    case 804:
      return unavailable(unsupported_compat,
                         "this GPU does not support forward compatibility; remove the cuda-compat "
                         "package");
    case 802:
      return unavailable(system_not_ready,
                         "the GPU fabric is not ready; start the nvidia-fabricmanager service that "
                         "matches the driver");
    case 3:
      return unavailable(initialization_failed,
                         "the driver failed to initialise; check nvidia-smi, and that this process "
                         "was not forked from one that had used CUDA");
    case 999:
      return unavailable(no_uvm,
                         "the driver gave an unknown error, which usually means that nvidia_uvm is "
                         "not loaded; run \"modprobe nvidia_uvm\" on the host");
    case 2:
      return unavailable(out_of_memory,
                         "there is no memory to start " + gpu +
                             "; see what holds it with nvidia-smi, or under AddressSanitizer set "
                             "ASAN_OPTIONS=protect_shadow_gap=0");
    case 46:
      return unavailable(busy, gpu +
                                   " is busy or in exclusive mode; see what holds it with "
                                   "nvidia-smi, or choose another GPU");
    case 98:
    case 209:
      return unavailable(no_kernel_image, "this program has no code for " + gpu + ", which is sm_" +
                                              symptoms.architecture + rebuild);
    case 222:
      return unavailable(ptx_too_new, "a driver for CUDA " + symptoms.driver.str() +
                                          " cannot compile this program's CUDA " +
                                          symptoms.runtime.str() + " PTX for " + gpu + rebuild +
                                          ", or upgrade the driver");
    default:
      return unavailable(other, gpu + " failed with error " + std::to_string(symptoms.code) + " (" +
                                    symptoms.description + "); check nvidia-smi");
  }
}

}  // namespace devsel::detail
