#pragma once

// The door to files: safetensors and .npy in both directions, and IDX.

#include <devsel/device.hpp>

#include <devsel/io/idx.hpp>
#include <devsel/io/npy.hpp>
#include <devsel/io/safetensors.hpp>
