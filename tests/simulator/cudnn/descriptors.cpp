#include "cudnn/descriptors.hpp"

#include <algorithm>
#include <climits>

using namespace devsel::sim;

namespace {

void describe(cudnnTensorStruct& tensor, cudnnTensorFormat_t format,
              const cudnnTensorStruct& given) {
  require_good(std::ranges::min(given.sizes) > 0);
  require_supported(format == CUDNN_TENSOR_NCHW && given.count() <= INT_MAX);
  tensor = given;
}

}  // namespace

cudnnStatus_t cudnnCreateTensorDescriptor(cudnnTensorDescriptor_t* descriptor) {
  return cudnn_call(__func__, [&] { *descriptor = Live<cudnnTensorStruct>::create(); });
}

cudnnStatus_t cudnnDestroyTensorDescriptor(cudnnTensorDescriptor_t descriptor) {
  return cudnn_call(__func__, [&] { Live<cudnnTensorStruct>::destroy(descriptor); });
}

cudnnStatus_t cudnnCreateFilterDescriptor(cudnnFilterDescriptor_t* descriptor) {
  return cudnn_call(__func__, [&] { *descriptor = Live<cudnnFilterStruct>::create(); });
}

cudnnStatus_t cudnnDestroyFilterDescriptor(cudnnFilterDescriptor_t descriptor) {
  return cudnn_call(__func__, [&] { Live<cudnnFilterStruct>::destroy(descriptor); });
}

cudnnStatus_t cudnnCreateConvolutionDescriptor(cudnnConvolutionDescriptor_t* descriptor) {
  return cudnn_call(__func__, [&] { *descriptor = Live<cudnnConvolutionStruct>::create(); });
}

cudnnStatus_t cudnnDestroyConvolutionDescriptor(cudnnConvolutionDescriptor_t descriptor) {
  return cudnn_call(__func__, [&] { Live<cudnnConvolutionStruct>::destroy(descriptor); });
}

cudnnStatus_t cudnnSetTensor4dDescriptor(cudnnTensorDescriptor_t tensor, cudnnTensorFormat_t format,
                                         cudnnDataType_t type, int n, int c, int h, int w) {
  return cudnn_call(__func__, [&] {
    describe(Live<cudnnTensorStruct>::at(tensor), format, {type, {n, c, h, w}});
  });
}

cudnnStatus_t cudnnSetFilter4dDescriptor(cudnnFilterDescriptor_t filter, cudnnDataType_t type,
                                         cudnnTensorFormat_t format, int k, int c, int h, int w) {
  return cudnn_call(__func__, [&] {
    describe(Live<cudnnFilterStruct>::at(filter), format, {type, {k, c, h, w}});
  });
}

cudnnStatus_t cudnnSetConvolution2dDescriptor(cudnnConvolutionDescriptor_t convolution,
                                              int padding_h, int padding_w, int stride_h,
                                              int stride_w, int dilation_h, int dilation_w,
                                              cudnnConvolutionMode_t mode, cudnnDataType_t sums) {
  return cudnn_call(__func__, [&] {
    require_good(std::min(padding_h, padding_w) >= 0 &&
                 std::min({stride_h, stride_w, dilation_h, dilation_w}) > 0);
    Live<cudnnConvolutionStruct>::at(convolution) = {{padding_h, padding_w},
                                                     {stride_h, stride_w},
                                                     {dilation_h, dilation_w},
                                                     mode == CUDNN_CONVOLUTION,
                                                     sums};
  });
}

cudnnStatus_t cudnnSetConvolutionGroupCount(cudnnConvolutionDescriptor_t convolution, int groups) {
  return cudnn_call(__func__, [&] {
    require_good(groups > 0);
    Live<cudnnConvolutionStruct>::at(convolution).groups = groups;
  });
}

cudnnStatus_t cudnnSetConvolutionMathType(cudnnConvolutionDescriptor_t convolution,
                                          cudnnMathType_t math) {
  return cudnn_call(__func__, [&] { Live<cudnnConvolutionStruct>::at(convolution).math = math; });
}

cudnnStatus_t cudnnGetConvolution2dForwardOutputDim(cudnnConvolutionDescriptor_t convolution,
                                                    cudnnTensorDescriptor_t in,
                                                    cudnnFilterDescriptor_t filter, int* n, int* c,
                                                    int* h, int* w) {
  return cudnn_call(__func__, [&] {
    const auto sizes =
        Live<cudnnConvolutionStruct>::at(convolution)
            .output_sizes(Live<cudnnTensorStruct>::at(in), Live<cudnnFilterStruct>::at(filter));
    int* const results[] = {n, c, h, w};
    for (std::size_t d = 0; d < sizes.size(); ++d) *results[d] = static_cast<int>(sizes[d]);
  });
}
