// devsel as a C library, for bridge.py. Tensors cross it by DLPack. Each function returns null, or
// the message of what it threw.

#include <devsel/dlpack.hpp>
#include <devsel/io.hpp>

#include <exception>
#include <string>
#include <utility>

namespace ds = devsel;
using Managed = DLManagedTensorVersioned;

namespace {

template <class Step>
const char* error_of(Step step) {
  static std::string message;
  try {
    step();
    return nullptr;
  } catch (const std::exception& error) {
    message = error.what();
    return message.c_str();
  }
}

/// Exports `make<T>()`, for the T that PyTorch calls `dtype`.
template <class Make>
const char* give_as(const char* dtype, Managed** out, Make make) {
  return error_of([&] {
    ds::detail::ElementTypes::for_each([&]<class T>() {
      if (to_string(ds::dtype_of<T>) == dtype) *out = ds::to_dlpack(make.template operator()<T>());
    });
  });
}

ds::StateDict state;

}  // namespace

extern "C" {

const char* echo(Managed* x, Managed** out) {
  return error_of([&] { *out = ds::to_dlpack(ds::from_dlpack(x)); });
}

const char* echo_unversioned(DLManagedTensor* x, DLManagedTensor** out) {
  return error_of([&] { *out = ds::to_dlpack<DLManagedTensor>(ds::from_dlpack(x)); });
}

const char* add_one(Managed* x) {
  return error_of([&] { ds::from_dlpack(x).as<float>() += 1; });
}

/// x + 1, on a stream of devsel's own and behind slow work. Both tensors cross on `stream`.
const char* plus_one_elsewhere(Managed* x, CUstream_st* stream, Managed** out) {
  return error_of([&] {
    const auto in = ds::from_dlpack(x, stream).as<float>();
    static const ds::Stream side{in.device()};
    const ds::StreamGuard guard{side};

    const auto busy = ds::zeros({1 << 24}, in.device());
    for (int step = 0; step < 500; ++step) busy += 1;
    *out = ds::to_dlpack(in + 1, stream);
  });
}

const char* convert(Managed* x, const char* dtype, Managed** out) {
  return give_as(dtype, out, [&]<class T>() { return ds::from_dlpack(x).to<T>(); });
}

const char* load_npy(const char* path, const char* dtype, Managed** out) {
  return give_as(dtype, out, [&]<class T>() { return ds::io::load_npy<T>(path); });
}

const char* save_npy(const char* path, Managed* x) {
  return error_of([&] { ds::io::save_npy(path, ds::from_dlpack(x)); });
}

const char* load_csv(const char* path, Managed** out) {
  return error_of([&] { *out = ds::to_dlpack(ds::io::load_csv<double>(path).values); });
}

const char* load_safetensors(const char* path, const char* name, Managed** out) {
  return error_of([&] {
    *out = ds::to_dlpack(ds::io::load_safetensors(path, "cpu", ds::io::widen_integers).at(name));
  });
}

const char* load_torch(const char* path, const char* name, Managed** out) {
  return error_of([&] {
    *out = ds::to_dlpack(ds::io::load_torch(path, "cpu", ds::io::widen_integers).at(name));
  });
}

const char* load_npz(const char* path, const char* name, Managed** out) {
  return error_of([&] {
    *out = ds::to_dlpack(ds::io::load_npz(path, "cpu", ds::io::widen_integers).at(name));
  });
}

/// Saves and empties the state.
const char* save_npz(const char* path) {
  return error_of([&] { ds::io::save_npz(path, std::exchange(state, {})); });
}

const char* add_to_state(const char* name, Managed* x) {
  return error_of([&] { state.set(name, ds::from_dlpack(x)); });
}

/// Saves and empties the state, with the metadata of the file `model`.
const char* save_state(const char* path, const char* model) {
  return error_of([&] {
    ds::io::save_safetensors(path, std::exchange(state, {}),
                             ds::io::load_safetensors_metadata(model));
  });
}
}
