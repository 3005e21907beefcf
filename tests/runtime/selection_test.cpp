#include <future>
#include <string>

#include "support/device.hpp"

namespace devsel::test::selection_test {

TEST_CASE("select_device forgives what people type") {
  CHECK(select_device(" CPU\n") == "cpu");
  CHECK(select_device("cpu:1") == "cpu");
  CHECK(select_device("Auto") == select_device());
  CHECK_ERROR(DeviceError, "invalid device \"tpu\"", select_device("tpu"));
}

TEST_CASE("auto and is_available and status tell one story") {
  const cuda::Status status = cuda::status();
  CHECK(status.usable == cuda::is_available());
  CHECK(status.usable == select_device().is_cuda());
  CHECK(status.usable == (status.reason == cuda::Reason::none));
  check_contains(status.message, status.usable ? "CUDA is available: " : "CUDA is unavailable: ");
}

TEST_CASE("an explicit request that cannot be met throws the reason") {
  const std::string reason =
      cuda::device_count() > 0 ? "there is no cuda:127" : cuda::status().message;
  CHECK_ERROR(DeviceError, reason, select_device("gpu:127"));
  CHECK_ERROR(DeviceError, reason, zeros({1}, "cuda:127"));
  CHECK_ERROR(DeviceError, reason, zeros({1}, "cpu").cuda(127));
  CHECK_ERROR(DeviceError, reason, set_default_device("cuda:127"));
  CHECK(get_default_device() == "cpu");
}

#ifndef DEVSEL_WITH_CUDA
TEST_CASE("a program built without CUDA says so") {
  CHECK(cuda::status().reason == cuda::Reason::built_without_cuda);
  CHECK(cuda::device_count() == 0);
  CHECK_FALSE(cuda::runtime_version());
}
#endif

TEST_CASE("the default device has a scope that belongs to one thread") {
  {
    const DefaultDevice outer{device()};
    CHECK(zeros({1}).device() == device());
    CHECK(nn::Linear<float>{1, 1}.weight.device() == device());
    CHECK(std::async(std::launch::async, get_default_device).get() == "cpu");
    {
      const DefaultDevice inner{"cpu"};
      CHECK(tensor<float>({1}).device() == "cpu");
    }
    CHECK(get_default_device() == device());
  }
  CHECK(get_default_device() == "cpu");

  set_default_device(device());
  CHECK(std::async(std::launch::async, get_default_device).get() == device());
  set_default_device("cpu");
}

TEST_CASE("plain cuda means the current GPU", "[cuda]") {
  const int outer = cuda::current_device();
  {
    const DeviceGuard guard{device()};
    CHECK(cuda::current_device() == device().index());
    CHECK(zeros({1}, "cuda").device() == device());
    CHECK(select_device("GPU") == device());
  }
  CHECK(cuda::current_device() == outer);

  cuda::set_device(device());
  CHECK(zeros({1}, "cpu").cuda().device() == device());
  cuda::set_device(outer);
}

TEST_CASE("a GPU describes itself", "[cuda]") {
  const cuda::DeviceProperties card = cuda::get_device_properties(device());
  const auto [free, total] = cuda::mem_get_info(device());
  CHECK(card.name == cuda::get_device_name(*device().index()));
  CHECK(card.major >= 5);
  CHECK(contains(card.pci_bus_id, ":"));
  CHECK(total == card.total_memory);
  CHECK((free > 0 && free <= total));
  CHECK(cuda::driver_version().major >= cuda::runtime_version().major);
  CHECK_ERROR(DeviceError, "expected a CUDA device", cuda::get_device_properties("cpu"));
}

}  // namespace devsel::test::selection_test
