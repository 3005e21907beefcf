#include <cstdint>
#include <thread>

#include "support/device.hpp"

namespace devsel::test::stream_test {

TEST_CASE("a guard makes its stream current until it ends") {
  const Stream side{device()};
  CHECK(side.device() == device());
  {
    const StreamGuard guard{side};
    CHECK(current_stream(device()) == side);
    CHECK((side.native_handle() != nullptr) == device().is_cuda());
  }
  CHECK(current_stream(device()) == default_stream(device()));
}

TEST_CASE("a tensor can pass between streams with no waiting by the user") {
  const Stream side{device()};
  const auto x = ones({3000}, device());
  Tensor<float> doubled;
  {
    const StreamGuard guard{side};
    doubled = x * 2;  // Reads what the default stream wrote.
  }
  x.fill_(10);  // Overwrites what the side stream reads.
  CHECK(sum(doubled + x).item() == 36000);
}

TEST_CASE("freed memory is not reused while another stream needs it") {
  const Stream side{device()};
  auto x = ones({3000}, device());
  Tensor<float> doubled;
  {
    const StreamGuard guard{side};
    doubled = x * 2;
  }
  x = {};

  // The block is split, and its second part is written first.
  const auto first_tenant = empty({1500}, device());
  const auto second_tenant = full({1500}, 100, device());
  CHECK(sum(second_tenant + first_tenant.fill_(100)).item() == 300000);
  CHECK(sum(doubled).item() == 6000);
}

TEST_CASE("events order streams and time them") {
  const Stream first{device()};
  const Stream second{device()};
  Event start;
  Event end;
  CHECK(start.query());
  CHECK_ERROR(Error, "record both", start.elapsed_time(end));
  {
    const StreamGuard guard{first};
    start.record();
    (void)exp(ones({100000}, device()));
    end.record();
  }
  CHECK(end.device() == device());

  second.wait_event(end);
  second.synchronize();
  CHECK(end.query());
  CHECK(start.elapsed_time(end) > 0);
}

TEST_CASE("a stream that waits for another finishes after it") {
  const Stream side{device()};
  (void)exp(ones({100000}, device()));
  const Event done = current_stream(device()).record_event();
  side.wait_stream(current_stream(device()));
  side.synchronize();
  CHECK(side.query());
  CHECK(done.query());
}

TEST_CASE("events on different devices cannot be timed together", "[cuda]") {
  CHECK_ERROR(DeviceError, "different devices",
              Stream{device()}.record_event().elapsed_time(Stream{"cpu"}.record_event()));
}

TEST_CASE("a bad index is blamed on the stream that used it and on no other", "[cuda]") {
  const Stream guilty{device()};
  const Stream innocent{device()};
  Tensor<float> result;
  {
    const StreamGuard guard{guilty};
    result = gather(ones({4}, device()), 0, make<std::int64_t>({9}));
    while (!guilty.query()) std::this_thread::yield();
  }

  const StreamGuard guard{innocent};
  CHECK(ones({1}, device()).item() == 1);
  CHECK_ERROR(ShapeError, "index 9 is out of range", (result + 1).item());
}

TEST_CASE("a bad index is blamed on the streams that use its result, not earlier ones", "[cuda]") {
  const Stream guilty{device()};
  const Stream between{device()};
  const Stream reader{device()};
  const auto on = [](const Stream& stream, auto compute) {
    const StreamGuard guard{stream};
    return compute();
  };

  const auto sound = on(guilty, [] { return ones({4}, device()); });
  const auto passed_on = on(between, [&] { return sound + 1; });
  const auto earlier = on(reader, [&] { return sum(sound + passed_on); });

  const auto spoilt = on(guilty, [&] { return gather(sound, 0, make<std::int64_t>({9})); });
  const auto tainted = on(between, [&] { return spoilt + 1; });
  while (!guilty.query()) std::this_thread::yield();

  const StreamGuard guard{reader};
  CHECK(earlier.item() == 12);
  CHECK_ERROR(ShapeError, "index 9 is out of range", (tainted + 1).item());
}

}  // namespace devsel::test::stream_test
