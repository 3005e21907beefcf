#include <cstdlib>
#include <sstream>
#include <string>
#include <unordered_set>

#include <devsel/core/device.hpp>
#include <devsel/core/format.hpp>

#include "support/catch.hpp"

namespace devsel::test::device_test {

template <class Argument>
constexpr bool names_a_device = requires(Argument argument) { Device{argument}; };

static_assert(names_a_device<const char*> && names_a_device<DeviceType>);
static_assert(!names_a_device<int> && !names_a_device<std::nullptr_t>);

TEST_CASE("a device string that PyTorch reads rightly is read the same") {
  for (const std::string text : {"cpu", "cpu:0", "cpu:1", "cuda", "cuda:0", "cuda:1", "cuda:127"})
    CHECK(Device{text}.str() == text);
}

TEST_CASE("any other string is refused and never read as some other device") {
  for (const std::string text :
       {"cuda:128", "cuda:256", "cuda:99999999999", "CUDA",    "gpu",     " cuda",    "cuda ",
        "cuda: 0",  "cuda:",    "cuda:-1",          "cuda:01", "cuda:+1", "cuda:0:1", "cuda:1.0",
        "cuda0",    "cuda:0,1", "cuda:2 cuda:3",    "",        ":0",      "0",        "mps",
        "auto"}) {
    CHECK_ERROR(DeviceError, "invalid device \"" + text + '"', Device{text});
  }
  CHECK_ERROR(DeviceError, "invalid device", Device{std::getenv("DEVSEL_NO_SUCH_VARIABLE")});
  CHECK_ERROR(DeviceError, "index 256", Device{DeviceType::cuda, 256});
  CHECK_ERROR(DeviceError, "index -1", Device{DeviceType::cuda, -1});
}

TEST_CASE("a near miss gets the right spelling") {
  CHECK_ERROR(DeviceError, R"(did you mean "cuda"?)", Device{"GPU"});
  CHECK_ERROR(DeviceError, R"(did you mean "cuda"?)", Device{"cuda:"});
  CHECK_ERROR(DeviceError, R"(did you mean "cuda:1"?)", Device{"cuda:01"});
  CHECK_ERROR(DeviceError, R"(did you mean "cuda:0"?)", Device{"cuda0"});
  CHECK_ERROR(DeviceError, "select_device()", Device{"auto"});
  CHECK_FALSE(contains(message_of<DeviceError>([] { return Device{"cuda:256"}; }), "did you mean"));
}

TEST_CASE("devices compare and hash by type and index") {
  CHECK(Device{"cuda:1"} == Device{DeviceType::cuda, 1});
  CHECK(Device{"cuda", 1} == "cuda:1");
  CHECK(Device{"cuda"} != "cuda:0");
  CHECK(Device{} == "cpu");
  CHECK_FALSE(Device{"cuda"}.index().has_value());
  CHECK(Device{"cuda:3"}.index() == 3);
  CHECK(std::unordered_set<Device>{"cpu", "cuda", "cuda:0", "cuda:0"}.size() == 3);
}

TEST_CASE("fmt and streams print a device") {
  std::ostringstream stream;
  stream << Device{"cuda:2"};
  CHECK(stream.str() == "cuda:2");
  CHECK(fmt::format("{:>5}", Device{"cpu"}) == "  cpu");
}

}  // namespace devsel::test::device_test
