#pragma once

#include <cstddef>
#include <memory>
#include <string>

/// What one library sees of devsel.
struct Part {
  int devices_before_main;
  void (*set_default_device)(const char* name);
  std::string (*default_device)();
  std::shared_ptr<void> (*allocate)(std::size_t bytes);
  std::size_t (*allocated)();
};

[[gnu::visibility("default")]] Part first_part();
[[gnu::visibility("default")]] Part second_part();
