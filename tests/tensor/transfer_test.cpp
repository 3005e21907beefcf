#include <cstdint>
#include <string>
#include <vector>

#include "support/device.hpp"

namespace devsel::test::transfer_test {

TEST_CASE("moving a tensor to where it is makes no copy") {
  const auto x = make({1, 2});
  const DeviceGuard guard{device()};
  CHECK(x.to(device()).data_ptr() == x.data_ptr());
  CHECK(x.to(device().type()).data_ptr() == x.data_ptr());
  CHECK(x.to("cpu:0").device() == "cpu");
}

TEST_CASE("every layout survives the trip to the device and back") {
  for (const CopyMode mode : {CopyMode::blocking, non_blocking}) {
    const auto host = arange<std::int32_t>(6, "cpu").reshape({2, 3});
    check_values(host.t().to(device(), mode).t().to("cpu", mode), {0, 1, 2, 3, 4, 5});
    CHECK(host.slice(0, 0, 0).to(device(), mode).to("cpu", mode).shape() == Shape{0, 3});

    const auto target = zeros<std::int32_t>({3, 2}, device());
    target.t().copy_(host[1], mode);
    check_values(target, {3, 3, 4, 4, 5, 5});
    host.t().copy_(target, mode);
    check_values(host, {3, 4, 5, 3, 4, 5});
  }
}

TEST_CASE("pinning gives pinned memory exactly where there is a GPU") {
  const auto pinned = make({1, 2}).cpu().pin_memory();
  CHECK(pinned.is_pinned() == cuda::is_available());
  CHECK(pinned.pin_memory().data_ptr() == pinned.data_ptr());
  check_values(pinned.to(device(), non_blocking), {1, 2});
}

TEST_CASE("a GPU tensor cannot be pinned", "[cuda]") {
  CHECK_ERROR(DeviceError, "pin_memory: the tensor is on cuda", make({1}).pin_memory());
}

TEST_CASE("a non-blocking download can be read at once") {
  const auto x = counting({5000});
  CHECK((x + 1).to("cpu", non_blocking).data_ptr()[4999] == 5000);
  CHECK((x + 2).to("cpu", non_blocking)[4999].item() == 5001);
  CHECK(max((x + 3).to("cpu", non_blocking)).item() == 5002);
  CHECK((x[1] * x[7].to("cpu", non_blocking)).item() == 7);
}

TEST_CASE("a source can be overwritten or dropped just after a non-blocking upload", "[cuda]") {
  for (const bool pin : {true, false}) {
    auto source = pin ? ones({5000}, "cpu").pin_memory() : ones({5000}, "cpu");
    const auto first = source.to(device(), non_blocking);
    source.fill_(2);
    const auto second = source.to(device(), non_blocking);
    source.data_ptr()[0] = 5002;
    const auto third = source.to(device(), non_blocking);
    source = {};
    const auto next_tenant = full({5000}, -1, "cpu").pin_memory();

    CHECK(sum(first).item() == 5000);
    CHECK(sum(second).item() == 10000);
    CHECK(sum(third).item() == 15000);
  }
}

TEST_CASE("the placement callback hears of each op and copy") {
  const auto host = ones({2, 3}, "cpu");
  std::vector<std::string> lines;
  set_placement_callback([&](const Placement& placement) { lines.push_back(placement.str()); });
  const auto result = relu(host.to(device()));
  set_placement_callback({});
  (void)relu(result);

  std::vector<std::string> expected{"relu on " + device().str() + ": [2, 3], 24 bytes"};
  if (device().is_cuda()) {
    expected.insert(expected.begin(), "copy cpu -> " + device().str() + ": [2, 3], 24 bytes");
  }
  CHECK(lines == expected);
}

}  // namespace devsel::test::transfer_test
