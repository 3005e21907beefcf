#include <devsel/dlpack.hpp>

#include <cstdint>
#include <memory>
#include <tuple>
#include <utility>
#include <vector>

#include "support/device.hpp"

namespace devsel::test::dlpack_test {

using Sizes = std::vector<std::int64_t>;

/// Another library's tensor over the floats 0 to 11, which counts the calls of its deleter.
struct Foreign {
  explicit Foreign(Sizes sizes, Sizes steps = {})
      : shape{std::move(sizes)}, strides{std::move(steps)} {
    managed.version = {1, 0};
    managed.manager_ctx = &deletions;
    managed.deleter = [](DLManagedTensorVersioned* self) {
      ++*static_cast<int*>(self->manager_ctx);
    };

    view.data = memory.data_ptr();
    view.device = {memory.is_cuda() ? kDLCUDA : kDLCPU, device().index().value_or(0)};
    view.ndim = static_cast<std::int32_t>(shape.size());
    view.dtype = {kDLFloat, 32, 1};
    view.shape = shape.data();
    view.strides = strides.empty() ? nullptr : strides.data();
  }

  Tensor<float> imported() { return from_dlpack(&managed).as<float>(); }

  Tensor<float> memory = counting({12});
  Sizes shape;
  Sizes strides;
  int deletions = 0;
  DLManagedTensorVersioned managed{};
  DLTensor& view = managed.dl_tensor;
};

TEST_CASE("a DLPack export describes the tensor's own memory", "[io]") {
  const auto x = counting({3, 4}).slice(1, 1).t();
  DLManagedTensorVersioned* managed = to_dlpack(x);
  const DLTensor& view = managed->dl_tensor;

  CHECK(managed->version.major == 1);
  CHECK(managed->flags == 0);
  CHECK(static_cast<char*>(view.data) + view.byte_offset == static_cast<void*>(x.data_ptr()));
  CHECK(view.device.device_type == (x.is_cuda() ? kDLCUDA : kDLCPU));
  CHECK(view.device.device_id == device().index().value_or(0));
  CHECK(Sizes(view.shape, view.shape + view.ndim) == Sizes{3, 3});
  CHECK(Sizes(view.strides, view.strides + view.ndim) == Sizes{1, 4});
  managed->deleter(managed);

  managed = to_dlpack(counting({4}).slice(0, 2, 2));
  CHECK(managed->dl_tensor.data == nullptr);
  CHECK(from_dlpack(managed).shape() == Shape{0});

  CHECK_ERROR(Error, "detach() it first", to_dlpack(make({1}).requires_grad_()));
}

TEST_CASE("each dtype has its DLPack code in both directions", "[io]") {
  const std::tuple<AnyTensor, int, int> cases[] = {
      {ones<float>({}, device()), 2, 32},        {ones<double>({}, device()), 2, 64},
      {ones<std::int32_t>({}, device()), 0, 32}, {ones<std::int64_t>({}, device()), 0, 64},
      {ones<std::uint8_t>({}, device()), 1, 8},  {ones<bool>({}, device()), 6, 8},
      {ones<Half>({}, device()), 2, 16},         {ones<BFloat16>({}, device()), 4, 16},
      {ones<std::int8_t>({}, device()), 0, 8}};

  for (const auto& [x, code, bits] : cases) {
    auto* managed = to_dlpack<DLManagedTensor>(x);
    CHECK(int{managed->dl_tensor.dtype.code} == code);
    CHECK(int{managed->dl_tensor.dtype.bits} == bits);
    check_close(from_dlpack(managed), x, {});
  }
}

TEST_CASE("a DLPack export keeps the memory until its deleter is called", "[io]") {
  auto x = counting({100});
  const std::weak_ptr storage = handle_of(x)->storage;
  DLManagedTensorVersioned* managed = to_dlpack(x);

  x = {};
  CHECK_FALSE(storage.expired());
  managed->deleter(managed);
  CHECK(storage.expired());
}

TEST_CASE("a DLPack import shares memory and lets go of it with its last view", "[io]") {
  Foreign foreign{{2, 2}, {1, 4}};
  foreign.view.byte_offset = 2 * sizeof(float);

  auto x = foreign.imported();
  CHECK(x.device() == device());
  check_values(x, {2, 6, 3, 7});

  auto row = x[1];
  x = {};
  row += 100;
  CHECK(foreign.deletions == 0);
  row = {};
  CHECK(foreign.deletions == 1);
  check_values(foreign.memory.slice(0, 2, 8), {2, 103, 4, 5, 6, 107});
}

TEST_CASE("a DLPack import may lack strides or data or a deleter", "[io]") {
  check_values(Foreign{{2, 2}}.imported().t(), {0, 2, 1, 3});
  check_values(Foreign{{1, 2}, {-7, 3}}.imported(), {0, 3});

  Foreign empty{{0, 3}, {-1, -1}};
  empty.view.data = nullptr;
  empty.managed.deleter = nullptr;
  CHECK((empty.imported() + 1).shape() == Shape{0, 3});
}

TEST_CASE("memory that is lent as read-only stays so", "[io]") {
  Foreign foreign{{3}};
  foreign.managed.flags = DLPACK_FLAG_BITMASK_READ_ONLY;
  const auto x = foreign.imported();

  CHECK_ERROR(Error, "read-only", x += 1);
  CHECK_ERROR(Error, "read-only", x[0].zero_());
  CHECK_ERROR(Error, "read-only", x.copy_(ones({3})));
  CHECK_ERROR(Error, "read-only", from_dlpack(to_dlpack(x)).as<float>().zero_());
  CHECK_ERROR(Error, "read-only", to_dlpack<DLManagedTensor>(x));

  optim::SGD optimizer{{x.requires_grad_()}, {.lr = 1}};
  sum(x).backward();
  CHECK_ERROR(Error, "read-only", optimizer.step());
  check_values(x, {0, 1, 2});
}

TEST_CASE("imported windows that overlap can be read but not written or trained", "[io]") {
  Foreign foreign{{3, 2}, {1, 1}};
  const auto windows = foreign.imported();

  check_values(sum(windows, 1), {1, 3, 5});
  CHECK_ERROR(Error, "read-only", windows += 1);
  CHECK_ERROR(Error, "overlap", windows.requires_grad_());
}

TEST_CASE("a DLPack import that fails names the cause and calls the deleter", "[io]") {
  const auto check_refused = [](const char* cause, void (*spoil)(Foreign&)) {
    Foreign foreign{{2, 2}, {2, 1}};
    spoil(foreign);
    CHECK_ERROR(Error, cause, foreign.imported());
    CHECK(foreign.deletions == 1);
  };
  check_refused("DLPack 2.0", [](Foreign& x) { x.managed.version.major = 2; });
  check_refused("no int16", [](Foreign& x) { x.view.dtype = {kDLInt, 16, 1}; });
  check_refused("no float32x4", [](Foreign& x) { x.view.dtype.lanes = 4; });
  check_refused("no 8-bit type 10", [](Foreign& x) { x.view.dtype = {10, 8, 1}; });
  check_refused("device type 8", [](Foreign& x) { x.view.device.device_type = kDLMetal; });
  check_refused("9 dimensions", [](Foreign& x) { x.view.ndim = 9; });
  check_refused("negative size", [](Foreign& x) { x.shape[0] = -1; });
  check_refused("runs backwards", [](Foreign& x) { x.strides[1] = -1; });
  check_refused("overflows", [](Foreign& x) { x.strides[0] = INT64_MAX / 4; });
  check_refused("not aligned", [](Foreign& x) { x.view.byte_offset = 2; });
  check_refused("no data", [](Foreign& x) { x.view.data = nullptr; });

  CHECK_ERROR(Error, "null", from_dlpack<DLManagedTensor>(nullptr));
}

}  // namespace devsel::test::dlpack_test
