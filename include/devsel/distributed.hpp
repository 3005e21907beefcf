#pragma once

// Data-parallel training. It needs MPI: link MPI::MPI_CXX, or compile with mpicxx.

#include <devsel/device.hpp>

#include <devsel/core/header_begin.hpp>

#include <devsel/distributed/collectives.hpp>
#include <devsel/distributed/data_parallel.hpp>
#include <devsel/distributed/job.hpp>

#include <devsel/core/header_end.hpp>
