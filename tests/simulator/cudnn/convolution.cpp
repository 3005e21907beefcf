// A convolution and its gradients, from their descriptors and the definition.

#include <algorithm>
#include <array>
#include <vector>

#include "cudnn/descriptors.hpp"

using namespace devsel::sim;

namespace {

using Index = std::int64_t;

/// The input, the filter and the output, or their gradients. A pass writes one from the other two.
enum Role : std::size_t { of_input, of_filter, of_output };

struct Algorithm {
  int number;
  bool is_deterministic;
  bool transforms;
  bool takes_dilation;
};

/// The heuristics put first those that a careless caller would go wrong with.
std::vector<Algorithm> algorithms_for(Role written) {
  if (written == of_output) {
    return {{CUDNN_CONVOLUTION_FWD_ALGO_FFT, true, true, false},
            {CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM, true, false, false},
            {CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM, true, false, true}};
  }
  if (written == of_input) {
    return {{CUDNN_CONVOLUTION_BWD_DATA_ALGO_0, false, false, true},
            {CUDNN_CONVOLUTION_BWD_DATA_ALGO_WINOGRAD, true, true, false},
            {CUDNN_CONVOLUTION_BWD_DATA_ALGO_1, true, false, true}};
  }
  return {{CUDNN_CONVOLUTION_BWD_FILTER_ALGO_3, false, false, true},
          {CUDNN_CONVOLUTION_BWD_FILTER_ALGO_FFT, true, true, false},
          {CUDNN_CONVOLUTION_BWD_FILTER_ALGO_1, true, false, true}};
}

class Convolution {
 public:
  Convolution(Role written, cudnnHandle_t handle, cudnnConvolutionDescriptor_t settings,
              cudnnTensorDescriptor_t in, cudnnFilterDescriptor_t filter,
              cudnnTensorDescriptor_t out)
      : written_{written},
        handle_{&Live<cudnnContext>::at(handle)},
        settings_{Live<cudnnConvolutionStruct>::at(settings)},
        tensors_{Live<cudnnTensorStruct>::at(in),
                 static_cast<cudnnTensorStruct&>(Live<cudnnFilterStruct>::at(filter)),
                 Live<cudnnTensorStruct>::at(out)} {
    const cudnnDataType_t type = in->type;
    require_good(filter->type == type && out->type == type &&
                 settings_.output_sizes(*in, *filter) == out->sizes);
    require_supported(settings_.sums == (type == CUDNN_DATA_DOUBLE ? type : CUDNN_DATA_FLOAT));
    require_supported(type != CUDNN_DATA_BFLOAT16 || machine().settings.compute_capability >= 80);
    if (settings_.math == CUDNN_TENSOR_OP_MATH_ALLOW_CONVERSION)
      diagnose("cuDNN may round the operands to float16, as the math type allows it");
  }

  template <class Result>
  void suggest(int wanted, int* count, Result* results) const {
    *count = 0;
    for (const Algorithm& each : algorithms_for(written_)) {
      if (*count == wanted) return;
      Result& result = results[(*count)++] = {};
      result.algo = static_cast<decltype(result.algo)>(each.number);
      result.status = takes(each) ? CUDNN_STATUS_SUCCESS : CUDNN_STATUS_NOT_SUPPORTED;
      result.determinism = each.is_deterministic ? CUDNN_DETERMINISTIC : CUDNN_NON_DETERMINISTIC;
    }
  }

  std::size_t workspace_for(int number) const {
    require_supported(takes(algorithm(number)));
    return static_cast<std::size_t>(number * (tensors_[of_filter].count() + 100));
  }

  void enqueue(std::array<const void*, 3> data, const void* alpha, const void* beta, int number,
               void* workspace, std::size_t workspace_bytes) const {
    require_good(workspace_bytes >= workspace_for(number) &&
                 std::ranges::count(data, nullptr) == 0);
    if (!algorithm(number).is_deterministic || algorithm(number).transforms)
      diagnose("unsupported cuDNN algorithm ", number,
               ", which is not deterministic or transforms its operands");

    const Format format = format_of(tensors_[0].type);
    const auto scalar = [&](const void* value) -> double {
      return format == Format::float64 ? *static_cast<const double*>(value)
                                       : *static_cast<const float*>(value);
    };
    const Index bytes = Elements{nullptr, format}.size() *
                        (tensors_[0].count() + tensors_[1].count() + tensors_[2].count());
    enqueue_cudnn("a cuDNN convolution", handle_, bytes,
                  [=, *this, alpha = scalar(alpha), beta = scalar(beta)](Accessor& memory) {
                    use_workspace(memory, workspace, workspace_bytes);
                    const std::vector<double> sums = compute(memory, data, format);
                    const Elements out{data[written_], format};
                    for (Index i = 0; i < std::ssize(sums); ++i)
                      out.write(
                          memory, i,
                          (alpha * sums.begin()[i]) + (beta != 0 ? beta * out.read(memory, i) : 0));
                  });
  }

 private:
  Algorithm algorithm(int number) const {
    const std::vector<Algorithm> all = algorithms_for(written_);
    const auto found = std::ranges::find(all, number, &Algorithm::number);
    require_supported(found != all.end());
    return *found;
  }

  bool takes(const Algorithm& each) const {
    return each.takes_dilation || std::ranges::max(settings_.dilation) == 1;
  }

  std::vector<double> compute(Accessor& memory, const std::array<const void*, 3>& data,
                              Format format) const {
    std::array<std::vector<double>, 3> values;
    const bool uses_tf32 =
        settings_.math != CUDNN_FMA_MATH && machine().settings.compute_capability >= 80;
    for (std::size_t role = 0; role < values.size(); ++role) {
      for (Index i = 0; i < tensors_[role].count(); ++i)
        values[role].push_back(
            role == written_ ? 0 : Elements{data[role], format, uses_tf32}.read(memory, i));
    }

    const std::size_t first = (written_ + 1) % 3;
    const std::size_t second = (written_ + 2) % 3;
    for (Index output = 0; output < tensors_[of_output].count(); ++output) {
      for_each_term(output, [&](const std::array<Index, 3>& at) {
        values[written_].begin()[at[written_]] +=
            values[first].begin()[at[first]] * values[second].begin()[at[second]];
      });
    }
    return values[written_];
  }

  /// Calls `visit` with the offsets of each product that one output sums.
  template <class Visit>
  void for_each_term(Index output, Visit visit) const {
    const auto [images, channels, height, width] = tensors_[of_input].sizes;
    const auto [filters, depth, rows, columns] = tensors_[of_filter].sizes;
    const Index across = tensors_[of_output].sizes[3];
    const Index down = tensors_[of_output].sizes[2];
    const Index filter = output / across / down % filters;
    const Index first_plane = (output / across / down / filters * channels) +
                              (filter / (filters / settings_.groups) * depth);

    for (Index tap = 0; tap < rows * columns; ++tap) {
      const Index y = (output / across % down * settings_.stride[0]) - settings_.padding[0] +
                      (tap / columns * settings_.dilation[0]);
      const Index x = (output % across * settings_.stride[1]) - settings_.padding[1] +
                      (tap % columns * settings_.dilation[1]);
      if (y < 0 || y >= height || x < 0 || x >= width) continue;

      const Index used = settings_.flips ? (rows * columns) - 1 - tap : tap;
      for (Index channel = 0; channel < depth; ++channel)
        visit({((((first_plane + channel) * height) + y) * width) + x,
               (((filter * depth) + channel) * rows * columns) + used, output});
    }
  }

  Role written_;
  cudnnHandle_t handle_;
  cudnnConvolutionStruct settings_;
  std::array<cudnnTensorStruct, 3> tensors_;
};

}  // namespace

cudnnStatus_t cudnnGetConvolutionForwardAlgorithm_v7(
    cudnnHandle_t handle, cudnnTensorDescriptor_t in, cudnnFilterDescriptor_t filter,
    cudnnConvolutionDescriptor_t convolution, cudnnTensorDescriptor_t out, int wanted, int* count,
    cudnnConvolutionFwdAlgoPerf_t* results) {
  return cudnn_call(__func__, [&] {
    Convolution{of_output, handle, convolution, in, filter, out}.suggest(wanted, count, results);
  });
}

cudnnStatus_t cudnnGetConvolutionForwardWorkspaceSize(
    cudnnHandle_t handle, cudnnTensorDescriptor_t in, cudnnFilterDescriptor_t filter,
    cudnnConvolutionDescriptor_t convolution, cudnnTensorDescriptor_t out,
    cudnnConvolutionFwdAlgo_t algorithm, std::size_t* bytes) {
  return cudnn_call(__func__, [&] {
    *bytes = Convolution{of_output, handle, convolution, in, filter, out}.workspace_for(algorithm);
  });
}

cudnnStatus_t cudnnConvolutionForward(cudnnHandle_t handle, const void* alpha,
                                      cudnnTensorDescriptor_t in, const void* x,
                                      cudnnFilterDescriptor_t filter, const void* w,
                                      cudnnConvolutionDescriptor_t convolution,
                                      cudnnConvolutionFwdAlgo_t algorithm, void* workspace,
                                      std::size_t workspace_bytes, const void* beta,
                                      cudnnTensorDescriptor_t out, void* y) {
  return cudnn_call(__func__, [&] {
    Convolution{of_output, handle, convolution, in, filter, out}.enqueue(
        {x, w, y}, alpha, beta, algorithm, workspace, workspace_bytes);
  });
}

cudnnStatus_t cudnnGetConvolutionBackwardDataAlgorithm_v7(
    cudnnHandle_t handle, cudnnFilterDescriptor_t filter, cudnnTensorDescriptor_t out,
    cudnnConvolutionDescriptor_t convolution, cudnnTensorDescriptor_t in, int wanted, int* count,
    cudnnConvolutionBwdDataAlgoPerf_t* results) {
  return cudnn_call(__func__, [&] {
    Convolution{of_input, handle, convolution, in, filter, out}.suggest(wanted, count, results);
  });
}

cudnnStatus_t cudnnGetConvolutionBackwardDataWorkspaceSize(
    cudnnHandle_t handle, cudnnFilterDescriptor_t filter, cudnnTensorDescriptor_t out,
    cudnnConvolutionDescriptor_t convolution, cudnnTensorDescriptor_t in,
    cudnnConvolutionBwdDataAlgo_t algorithm, std::size_t* bytes) {
  return cudnn_call(__func__, [&] {
    *bytes = Convolution{of_input, handle, convolution, in, filter, out}.workspace_for(algorithm);
  });
}

cudnnStatus_t cudnnConvolutionBackwardData(cudnnHandle_t handle, const void* alpha,
                                           cudnnFilterDescriptor_t filter, const void* w,
                                           cudnnTensorDescriptor_t out, const void* y,
                                           cudnnConvolutionDescriptor_t convolution,
                                           cudnnConvolutionBwdDataAlgo_t algorithm, void* workspace,
                                           std::size_t workspace_bytes, const void* beta,
                                           cudnnTensorDescriptor_t in, void* x) {
  return cudnn_call(__func__, [&] {
    Convolution{of_input, handle, convolution, in, filter, out}.enqueue(
        {x, w, y}, alpha, beta, algorithm, workspace, workspace_bytes);
  });
}

cudnnStatus_t cudnnGetConvolutionBackwardFilterAlgorithm_v7(
    cudnnHandle_t handle, cudnnTensorDescriptor_t in, cudnnTensorDescriptor_t out,
    cudnnConvolutionDescriptor_t convolution, cudnnFilterDescriptor_t filter, int wanted,
    int* count, cudnnConvolutionBwdFilterAlgoPerf_t* results) {
  return cudnn_call(__func__, [&] {
    Convolution{of_filter, handle, convolution, in, filter, out}.suggest(wanted, count, results);
  });
}

cudnnStatus_t cudnnGetConvolutionBackwardFilterWorkspaceSize(
    cudnnHandle_t handle, cudnnTensorDescriptor_t in, cudnnTensorDescriptor_t out,
    cudnnConvolutionDescriptor_t convolution, cudnnFilterDescriptor_t filter,
    cudnnConvolutionBwdFilterAlgo_t algorithm, std::size_t* bytes) {
  return cudnn_call(__func__, [&] {
    *bytes = Convolution{of_filter, handle, convolution, in, filter, out}.workspace_for(algorithm);
  });
}

cudnnStatus_t cudnnConvolutionBackwardFilter(
    cudnnHandle_t handle, const void* alpha, cudnnTensorDescriptor_t in, const void* x,
    cudnnTensorDescriptor_t out, const void* y, cudnnConvolutionDescriptor_t convolution,
    cudnnConvolutionBwdFilterAlgo_t algorithm, void* workspace, std::size_t workspace_bytes,
    const void* beta, cudnnFilterDescriptor_t filter, void* w) {
  return cudnn_call(__func__, [&] {
    Convolution{of_filter, handle, convolution, in, filter, out}.enqueue(
        {x, w, y}, alpha, beta, algorithm, workspace, workspace_bytes);
  });
}
