#pragma once

// Files: reads and writes safetensors, .npy and .npz, and reads torch.save's files, IDX and CSV.

#include <devsel/device.hpp>

#include <devsel/core/header_begin.hpp>

#include <devsel/io/csv/csv.hpp>
#include <devsel/io/idx/idx.hpp>
#include <devsel/io/numpy/npy.hpp>
#include <devsel/io/numpy/npz.hpp>
#include <devsel/io/safetensors/safetensors.hpp>
#include <devsel/io/torch/torch.hpp>

#include <devsel/core/header_end.hpp>
