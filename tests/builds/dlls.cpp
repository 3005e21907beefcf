// Loads the plugin that its argument names, under the names and in the places of NVIDIA's DLLs.

#include <windows.h>

#include <cstdio>
#include <filesystem>
#include <string>

#include <devsel/backend/cuda/libraries/shared_library.hpp>
#include <devsel/device.hpp>

namespace ds = devsel;
namespace fs = std::filesystem;
using ds::detail::gpu::library_file;
using ds::detail::gpu::SharedLibrary;

int main(int count, char** arguments) {
  int failures = 0;
  const auto expect = [&](bool holds, const char* claim) {
    std::printf("%s: %s\n", holds ? "ok" : "FAILED", claim);
    failures += holds ? 0 : 1;
  };
  if (count != 2) return 1;

  const fs::path plugin = fs::absolute(arguments[1]);
  const fs::path prefix = fs::absolute(L"environment-\u00E9\u8A66");
  fs::remove_all(prefix);
  const auto is_found_in = [&](const char* place, const std::string& name) {
    const fs::path file = prefix / place;
    fs::create_directories(file.parent_path());
    fs::copy_file(plugin, file);

    SharedLibrary library{name};
    float (*draw)() = nullptr;
    library.bind(draw, "draw");
    return library.failure().empty() && draw() < 1 &&
           fs::equivalent(ds::detail::path_from_utf8(library.path()), file);
  };

  SetEnvironmentVariableW(L"VIRTUAL_ENV", prefix.c_str());
  SetEnvironmentVariableW(L"PATH", (L"C:\\absent;.;" + (prefix / "toolkit").native()).c_str());
  expect(is_found_in("toolkit/cublas64_1.dll", library_file("cublas", 1)), "one on PATH is found");
  expect(is_found_in("Lib/site-packages/nvidia/cu13/bin/x86_64/cublasLt64_1.dll",
                     library_file("cublasLt", 1)),
         "one from pip is found");
  expect(is_found_in("Library/bin/cudnn_cnn64_1.dll", library_file("cudnn_cnn", 1)),
         "one from conda is found");

  fs::current_path(prefix);
  expect(!is_found_in("stray.dll", "stray.dll"), "one in the working folder is not loaded");
  expect(SharedLibrary{"absent.dll"}.failure().starts_with("absent.dll: "),
         "one is missed by name");

  SharedLibrary library{library_file("cublas", 1)};
  void (*fill)(ds::Tensor<float>*) = nullptr;
  library.bind(fill, "fill");
  ds::Tensor<float> ones;
  fill(&ones);
  for (int loads = 0; loads < 10; ++loads) FreeLibrary(GetModuleHandleW(L"cublas64_1.dll"));
  expect((ones + ones)[-1].item() == 2, "a DLL's threads and tensors outlive FreeLibrary");

  library.bind(fill, "unheard_of");
  expect(library.failure().starts_with("unheard_of: "), "a missing function is named");
  return failures;
}
