#pragma once

// load_parquet. This header needs Apache Arrow's C++ library, with Parquet.

#include <devsel/device.hpp>

#include <devsel/core/header_begin.hpp>

#include <devsel/io/parquet/parquet.hpp>

#include <devsel/core/header_end.hpp>
