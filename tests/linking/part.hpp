#pragma once

#include <any>
#include <cstddef>
#include <string>

/// What one library sees of devsel. A std::any holds a tensor.
struct Part {
  int devices_before_main;
  void (*set_default_device)(const char* name);
  std::string (*default_device)();
  std::size_t (*allocated)();
  void (*seed)();
  float (*draw)();
  std::any (*make_leaf)(float value);
  float (*slope_of_square)(const std::any& leaf);
  bool (*records_gradients)();
  bool (*without_gradients)(bool (*question)());
};

[[gnu::visibility("default")]] Part first_part();
[[gnu::visibility("default")]] Part second_part();
