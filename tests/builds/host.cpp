// Loads the plugin that its argument names.

#include <cstdio>

#include <dlfcn.h>
#include <cstdio>

#include <devsel/device.hpp>

namespace ds = devsel;

int main(int count, char** arguments) {
  int failures = 0;
  const auto expect = [&](bool holds, const char* claim) {
    std::printf("%s: %s\n", holds ? "ok" : "FAILED", claim);
    failures += holds ? 0 : 1;
  };

  void* plugin = count == 2 ? dlopen(arguments[1], RTLD_NOW | RTLD_LOCAL) : nullptr;
  expect(plugin != nullptr, "the plugin loads");
  if (plugin == nullptr) return 1;

  const auto records_gradients = reinterpret_cast<bool (*)()>(dlsym(plugin, "records_gradients"));
  const auto draw = reinterpret_cast<float (*)()>(dlsym(plugin, "draw"));
  const auto fill = reinterpret_cast<void (*)(ds::Tensor<float>*)>(dlsym(plugin, "fill"));

  expect(records_gradients(), "it records gradients");
  {
    const ds::NoGrad no_grad;
    expect(!records_gradients(), "it follows the host's NoGrad");
  }

  ds::manual_seed(7);
  const float drawn = draw();
  ds::manual_seed(7);
  expect(ds::rand({1}).item() == drawn, "it follows the host's seed");

  ds::Tensor<float> ones;
  fill(&ones);
  expect(dlclose(plugin) == 0, "it can be closed");
  expect((ones + ones)[-1].item() == 2, "its threads and tensors outlive that");
  return failures;
}
