#pragma once

// The front door: devices, tensors, ops, modules, optimisers and the loader.

#include <devsel/runtime.hpp>

#include <devsel/tensor/factories.hpp>
#include <devsel/tensor/gradient.hpp>
#include <devsel/tensor/random.hpp>
#include <devsel/tensor/state_dict.hpp>
#include <devsel/tensor/tensor.hpp>

#include <devsel/ops/arithmetic.hpp>
#include <devsel/ops/attention.hpp>
#include <devsel/ops/comparison.hpp>
#include <devsel/ops/convolution.hpp>
#include <devsel/ops/counting.hpp>
#include <devsel/ops/dropout.hpp>
#include <devsel/ops/extremes.hpp>
#include <devsel/ops/in_place.hpp>
#include <devsel/ops/index.hpp>
#include <devsel/ops/join.hpp>
#include <devsel/ops/loss.hpp>
#include <devsel/ops/map.hpp>
#include <devsel/ops/matmul.hpp>
#include <devsel/ops/normalization.hpp>
#include <devsel/ops/pooling.hpp>
#include <devsel/ops/power.hpp>
#include <devsel/ops/reduction.hpp>
#include <devsel/ops/scan.hpp>
#include <devsel/ops/select.hpp>
#include <devsel/ops/softmax.hpp>
#include <devsel/ops/sort.hpp>
#include <devsel/ops/unary.hpp>

#include <devsel/nn/activation.hpp>
#include <devsel/nn/batch_norm.hpp>
#include <devsel/nn/clip.hpp>
#include <devsel/nn/convolution.hpp>
#include <devsel/nn/dropout.hpp>
#include <devsel/nn/embedding.hpp>
#include <devsel/nn/flatten.hpp>
#include <devsel/nn/init.hpp>
#include <devsel/nn/layer_norm.hpp>
#include <devsel/nn/linear.hpp>
#include <devsel/nn/loss.hpp>
#include <devsel/nn/module.hpp>
#include <devsel/nn/module_list.hpp>
#include <devsel/nn/pooling.hpp>
#include <devsel/nn/sequential.hpp>

#include <devsel/optim/adam.hpp>
#include <devsel/optim/sgd.hpp>

#include <devsel/data/dataset.hpp>
#include <devsel/data/loader.hpp>
#include <devsel/data/progress.hpp>
