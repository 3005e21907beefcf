#pragma once

// What the manual's blocks take for granted. They are never linked, so nothing here is defined.

#include <devsel/bench.hpp>
#include <devsel/cluster.hpp>
#include <devsel/exported.hpp>
#include <devsel/freeze.hpp>
#include <devsel/io.hpp>

#include "support/op_table.hpp"

#if HAS_DLPACK
#include <devsel/dlpack.hpp>
extern DLManagedTensorVersioned* theirs;
#endif

#if HAS_MPI
#include <devsel/distributed.hpp>
#endif

#if HAS_CUDA
#include <cuda_runtime_api.h>
#include "simulator/control.hpp"
#endif

namespace ds = devsel;

extern ds::Device device;
extern ds::Tensor<float> x, y, images, points, other_points;
extern ds::Tensor<std::int64_t> labels;
extern ds::data::TensorDataset<float, std::int64_t> dataset;
extern ds::data::DataLoader<decltype(dataset)> loader;
extern ds::nn::Sequential<float> model;
ds::nn::Sequential<float> make_model();

/// For the pages about working on devsel, whose code lives inside it.
namespace contributing {

using namespace devsel;
using detail::FromOutput;
using test::each_of;
using test::Floats;
namespace math = detail::math;

extern test::OpTable table;
void run_the_code_under_test();

}  // namespace contributing
