#pragma once

// The main header: devices, tensors, ops, modules, optimisers and the loader.

#include <devsel/runtime.hpp>

#include <devsel/core/header_begin.hpp>

#include <devsel/tensor/autograd.hpp>
#include <devsel/tensor/gradient.hpp>
#include <devsel/tensor/state_dict.hpp>
#include <devsel/tensor/tensor.hpp>

#include <devsel/ops/activation/activation.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/arithmetic/in_place.hpp>
#include <devsel/ops/attention/attention.hpp>
#include <devsel/ops/bitwise/bitwise.hpp>
#include <devsel/ops/bitwise/logical.hpp>
#include <devsel/ops/comparison/clamp.hpp>
#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/comparison/finite.hpp>
#include <devsel/ops/comparison/require.hpp>
#include <devsel/ops/comparison/select.hpp>
#include <devsel/ops/convolution/convolution.hpp>
#include <devsel/ops/convolution/transposed.hpp>
#include <devsel/ops/convolution/unfold.hpp>
#include <devsel/ops/counting/counting.hpp>
#include <devsel/ops/ctc/ctc.hpp>
#include <devsel/ops/distance/distance.hpp>
#include <devsel/ops/distance/norm.hpp>
#include <devsel/ops/einsum/einsum.hpp>
#include <devsel/ops/embedding_bag/embedding_bag.hpp>
#include <devsel/ops/factories/borrow.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/indexing/indexing.hpp>
#include <devsel/ops/indexing/scatter.hpp>
#include <devsel/ops/join/join.hpp>
#include <devsel/ops/loss/loss.hpp>
#include <devsel/ops/map/map.hpp>
#include <devsel/ops/math/power.hpp>
#include <devsel/ops/math/unary.hpp>
#include <devsel/ops/matmul/autocast.hpp>
#include <devsel/ops/matmul/matmul.hpp>
#include <devsel/ops/matmul/named_products.hpp>
#include <devsel/ops/narrow/narrow.hpp>
#include <devsel/ops/normalization/normalization.hpp>
#include <devsel/ops/pooling/average.hpp>
#include <devsel/ops/pooling/maximum.hpp>
#include <devsel/ops/pooling/unpool.hpp>
#include <devsel/ops/random/dropout.hpp>
#include <devsel/ops/random/random.hpp>
#include <devsel/ops/reduction/extremes.hpp>
#include <devsel/ops/reduction/reduction.hpp>
#include <devsel/ops/resample/grid_sample.hpp>
#include <devsel/ops/resample/interpolate.hpp>
#include <devsel/ops/rounding/rounding.hpp>
#include <devsel/ops/sampling/sampling.hpp>
#include <devsel/ops/scan/scan.hpp>
#include <devsel/ops/shape/diagonal.hpp>
#include <devsel/ops/shape/pad.hpp>
#include <devsel/ops/shape/rearrange.hpp>
#include <devsel/ops/shape/repeat.hpp>
#include <devsel/ops/softmax/softmax.hpp>
#include <devsel/ops/sort/search.hpp>
#include <devsel/ops/sort/sort.hpp>
#include <devsel/ops/special/exponential.hpp>
#include <devsel/ops/special/trigonometric.hpp>
#include <devsel/ops/subscript/subscript.hpp>
#include <devsel/ops/ternary/ternary.hpp>
#include <devsel/ops/unique/unique.hpp>

#include <devsel/nn/checkpoint.hpp>
#include <devsel/nn/clip/clip.hpp>
#include <devsel/nn/init.hpp>
#include <devsel/nn/layers/activation.hpp>
#include <devsel/nn/layers/batch_norm.hpp>
#include <devsel/nn/layers/convolution.hpp>
#include <devsel/nn/layers/convolution_transposed.hpp>
#include <devsel/nn/layers/convolution_unfold.hpp>
#include <devsel/nn/layers/distance.hpp>
#include <devsel/nn/layers/dropout.hpp>
#include <devsel/nn/layers/embedding.hpp>
#include <devsel/nn/layers/flatten.hpp>
#include <devsel/nn/layers/group_norm.hpp>
#include <devsel/nn/layers/instance_norm.hpp>
#include <devsel/nn/layers/layer_norm.hpp>
#include <devsel/nn/layers/linear.hpp>
#include <devsel/nn/layers/loss.hpp>
#include <devsel/nn/layers/multihead_attention.hpp>
#include <devsel/nn/layers/narrow.hpp>
#include <devsel/nn/layers/piecewise_activation.hpp>
#include <devsel/nn/layers/pooling.hpp>
#include <devsel/nn/layers/recurrent.hpp>
#include <devsel/nn/layers/recurrent_cell.hpp>
#include <devsel/nn/layers/shape.hpp>
#include <devsel/nn/layers/smooth_activation.hpp>
#include <devsel/nn/layers/transformer.hpp>
#include <devsel/nn/layers/upsample.hpp>
#include <devsel/nn/module/module.hpp>
#include <devsel/nn/module/module_dict.hpp>
#include <devsel/nn/module/module_list.hpp>
#include <devsel/nn/module/sequential.hpp>

#include <devsel/optim/adam.hpp>
#include <devsel/optim/rmsprop.hpp>
#include <devsel/optim/schedulers.hpp>
#include <devsel/optim/sgd.hpp>

#include <devsel/data/dataset.hpp>
#include <devsel/data/loader.hpp>
#include <devsel/data/progress.hpp>

// The file with DEVSEL_IMPLEMENTATION holds all of the compiled library, whatever it includes
// itself.
#ifdef DEVSEL_IMPLEMENTATION
#include <devsel/bench/output/chart.hpp>
#include <devsel/bench/output/json.hpp>
#include <devsel/bench/output/table.hpp>
#include <devsel/bench/suite.hpp>
#include <devsel/cluster/kmeans.hpp>
#include <devsel/freeze/frozen.hpp>
#include <devsel/graph/exported.hpp>
#include <devsel/graph/registry.hpp>
#include <devsel/io/csv/csv.hpp>
#include <devsel/io/idx/idx.hpp>
#include <devsel/io/numpy/npy.hpp>
#include <devsel/io/numpy/npz.hpp>
#include <devsel/io/safetensors/safetensors.hpp>
#include <devsel/io/torch/torch.hpp>
#endif

#include <devsel/core/header_end.hpp>
