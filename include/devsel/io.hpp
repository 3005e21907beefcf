#pragma once

// The door to files: safetensors and .npy in both directions, and IDX and CSV.

#include <devsel/device.hpp>

#include <devsel/io/csv.hpp>
#include <devsel/io/idx.hpp>
#include <devsel/io/npy.hpp>
#include <devsel/io/safetensors.hpp>
