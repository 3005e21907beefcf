#pragma once

// The door to files: tensors from safetensors and IDX, and back to safetensors.

#include <devsel/device.hpp>

#include <devsel/io/idx.hpp>
#include <devsel/io/safetensors.hpp>
