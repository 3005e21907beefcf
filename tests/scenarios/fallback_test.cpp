#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "simulator/control.hpp"
#include "support/device.hpp"
#include "support/process.hpp"

namespace devsel::test::fallback_test {

using cuda::Reason;

/// Whether "auto" falls back for this reason, and an explicit request throws the same message.
bool falls_back(Reason reason, std::string_view advice) {
  const cuda::Status status = cuda::status();
  UNSCOPED_INFO(status.reason << ": " << status.message);

  const bool on_cpu =
      select_device() == "cpu" && !cuda::is_available() && !ones({1}).pin_memory().is_pinned();
  const std::string refusal = message_of<DeviceError>([] { return select_device("cuda"); });
  return on_cpu && status.reason == reason && contains(status.message, advice) &&
         refusal == status.message;
}

struct Cause {
  std::string call;
  int error;
  Reason reason;
  std::string advice;
};

TEST_CASE("each CUDA error gives its own reason and remedy") {
  const std::vector<Cause> causes{
      {"cudaGetDeviceCount", 34, Reason::stub_library, "LD_LIBRARY_PATH"},
      {"cudaGetDeviceCount", 100, Reason::no_device, "--gres=gpu:1"},
      {"cudaGetDeviceCount", 803, Reason::driver_mismatch, "reboot"},
      {"cudaGetDeviceCount", 804, Reason::unsupported_compat, "cuda-compat"},
      {"cudaGetDeviceCount", 802, Reason::system_not_ready, "nvidia-fabricmanager"},
      {"cudaGetDeviceCount", 3, Reason::initialization_failed, "forked"},
      {"cudaGetDeviceCount", 999, Reason::no_uvm, "nvidia_uvm"},
      {"cudaGetDeviceCount", 2, Reason::out_of_memory, "protect_shadow_gap"},
      {"cudaSetDevice", 46, Reason::busy, "exclusive mode"},
      {"cudaLaunchKernel", 209, Reason::no_kernel_image, "CMAKE_CUDA_ARCHITECTURES"},
      {"cudaLaunchKernel", 98, Reason::no_kernel_image, "CMAKE_CUDA_ARCHITECTURES"},
      {"cudaLaunchKernel", 222, Reason::ptx_too_new, "upgrade the driver"},
      {"cudaMemcpy", 214, Reason::other, "error 214"}};

  // The answer is kept for the life of a process, so each cause needs one of its own.
  for (const Cause& cause : causes) {
    INFO(cause.call << " gives " << cause.error);
    CHECK(holds_in_child([&] {
      const sim::Injection fault{
          {.call = cause.call, .error = cause.error, .times = sim::Fault::always}};
      return falls_back(cause.reason, cause.advice);
    }));
  }
}

TEST_CASE("a missing driver is told from an old one") {
  sim::configure(&sim::Settings::driver_version, 0);
  CHECK(falls_back(Reason::no_driver, "--nv"));
  CHECK(cuda::device_count() == 0);
}

TEST_CASE("an old driver is named with both versions") {
  sim::configure(&sim::Settings::driver_version, 11040);
  CHECK(falls_back(Reason::old_driver, "the driver supports CUDA 11.4 but this program needs " +
                                           cuda::runtime_version().str()));
}

TEST_CASE("GPUs hidden by CUDA_VISIBLE_DEVICES are said to be") {
  const Variable visible{"CUDA_VISIBLE_DEVICES", ""};
  sim::configure(sim::settings());
  CHECK(falls_back(Reason::hidden, "CUDA_VISIBLE_DEVICES=\"\""));
}

TEST_CASE("a GPU that is counted but has no kernel image is named by architecture") {
  sim::configure(&sim::Settings::compute_capability, 37);
  CHECK(falls_back(Reason::no_kernel_image, "sm_37"));
  CHECK(cuda::device_count() == 2);
}

TEST_CASE("auto takes the first GPU and touches no other") {
  CHECK(select_device() == "cuda:0");
  CHECK(cuda::status().usable);
  CHECK(cuda::get_device_properties(1).total_memory == sim::settings().memory_bytes);
  CHECK(sim::census().contexts == std::set{0});
  CHECK_ERROR(DeviceError, "there is no cuda:2, as this process sees 2", select_device("cuda:2"));
}

TEST_CASE("auto passes over a GPU that is busy") {
  const sim::Injection busy{
      {.call = "cudaSetDevice", .error = 46, .device = 0, .times = sim::Fault::always}};
  CHECK(select_device() == "cuda:1");
  CHECK(ones({1}, "cuda").device() == "cuda:1");
  CHECK_ERROR(DeviceError, "busy", select_device("cuda:0"));
}

TEST_CASE("DEVSEL_DEVICE says what auto means") {
  const Variable second{"DEVSEL_DEVICE", "GPU:1"};
  CHECK(select_device() == "cuda:1");
  CHECK(sim::census().contexts == std::set{1});
  CHECK(select_device("cpu") == "cpu");

  const Variable absent{"DEVSEL_DEVICE", "cuda:5"};
  CHECK(cuda::status().reason == Reason::no_such_device);
  CHECK_ERROR(DeviceError, "there is no cuda:5", select_device());

  const Variable misspelt{"DEVSEL_DEVICE", "cdua"};
  CHECK_ERROR(DeviceError, "DEVSEL_DEVICE: invalid device", select_device());
}

void use_everything_on(Device where) {
  const auto model = nn::Linear<float>{2, 1}.to(where);
  const data::DataLoader loader{data::TensorDataset{ones({4, 2})},
                                {.pin_memory = true, .device = where}};
  const StreamGuard guard{Stream{where}};
  for (auto& [x] : loader) sum(model(x)).backward();

  Event{}.record();
  cuda::synchronize();
  cuda::empty_cache();
  CHECK(cuda::memory_allocated() == 0);
}

TEST_CASE("asking for the CPU makes no CUDA call") {
  use_everything_on(select_device("cpu"));
  CHECK(sim::counters().api_calls == 0);
}

TEST_CASE("forcing the CPU makes no CUDA call even to pin or to report") {
  const Variable forced{"DEVSEL_DEVICE", "cpu"};
  use_everything_on(select_device());
  CHECK(cuda::status().reason == Reason::disabled);
  CHECK(cuda::device_count() == 0);
  CHECK_FALSE(cuda::driver_version());
  CHECK_FALSE(ones({1}).pin_memory().is_pinned());
  CHECK(sim::counters().api_calls == 0);
}

TEST_CASE("a forked child says why CUDA is unusable and still computes on the CPU") {
  const ThreadCount threads{2};
  auto on_gpu = ones({4}, "cuda");
  CHECK(sum(ones({1 << 20})).item() == 1 << 20);

  CHECK(holds_in_child([&] {
    const bool refuses = contains(message_of<DeviceError>([&] { return on_gpu.cpu(); }), "forked");
    const auto upload = [&] { return on_gpu.copy_(ones({4}), non_blocking); };
    if (!contains(message_of<DeviceError>(upload), "forked")) return false;
    on_gpu = {};
    return refuses && falls_back(Reason::forked, "fork") && sum(ones({1 << 20})).item() == 1 << 20;
  }));
  CHECK(sum(on_gpu).item() == 4);
}

TEST_CASE("a forked child drops all that it inherited from a GPU with no CUDA call") {
  struct Inherited {
    Stream stream{"cuda:1"};
    StreamGuard guard{stream};
    Tensor<float> on_gpu = ones({4, 2}, "cuda:1");
    Tensor<float> pinned = on_gpu.to("cpu", non_blocking);
    Event event = stream.record_event();
    data::DataLoader<data::TensorDataset<float>> loader{data::TensorDataset{ones({4, 2})},
                                                        {.pin_memory = true, .device = "cuda:1"}};
    decltype(loader.begin()) pass = loader.begin();
  };
  auto inherited = std::make_unique<Inherited>();

  CHECK(holds_in_child([&] {
    sim::reset_counters();
    inherited.reset();
    return sim::counters().api_calls == 0;
  }));
}

TEST_CASE("a child that is forked while CUDA is starting does not wait for it") {
  static const auto start_cuda = detail::backend_factory;
  static bool child_fell_back = false;
  detail::backend_factory = [] {
    child_fell_back = holds_in_child([] { return falls_back(Reason::forked, "fork"); });
    return start_cuda();
  };

  CHECK(select_device() == "cuda:0");
  CHECK(child_fell_back);
}

}  // namespace devsel::test::fallback_test
