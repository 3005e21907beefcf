#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include <devsel/backend/cuda/libraries/cublas_lt_api.cuh>
#include <devsel/core/dtype.hpp>

namespace devsel::detail::gpu {

/// The functions of cuDNN 9, which are loaded at run time as cuBLAS's are.
struct CudnnApi {
  static constexpr Provider provider = Provider::cudnn;

  enum class Status : int { success = 0 };
  enum class DataType : int { float32 = 0, float64 = 1, float16 = 2, bfloat16 = 9 };

  /// The first allows TF32.
  enum class Math : int { usual = 0, tensor_cores = 1, no_tensor_cores = 3 };

  static constexpr int channels_first = 0;
  static constexpr int cross_correlation = 1;
  static constexpr int deterministic = 1;
  static constexpr int usual_heuristics = 3;

  // The algorithms that add up the products as they are, in a fixed order.
  static constexpr int last_plain_forward = 2;
  static constexpr int plain_gradient = 1;

  struct Suggestion {
    int algorithm;
    Status status;
    float time;
    std::size_t workspace_bytes;
    int determinism;
    Math math;
    int reserved[3];
  };

  // The graph API, in which every object is a descriptor with numbered attributes.

  enum class Kind : int {
    engine_config = 3,
    heuristics = 4,
    plan = 5,
    graph = 15,
    arguments = 16,
    tensor = 17,
    attention = 41
  };
  enum class Type : int {
    handle = 0,
    data_type = 1,
    boolean = 2,
    int64 = 3,
    pointer = 6,
    heuristics_mode = 8,
    descriptor = 15
  };

  enum class Attribute : int {
    heuristics_mode = 200,
    heuristics_graph = 201,
    heuristics_results = 202,
    plan_handle = 400,
    plan_engine_config = 401,
    plan_workspace_bytes = 402,
    graph_handle = 800,
    graph_operations = 801,
    tensor_alignment = 900,
    tensor_type = 901,
    tensor_sizes = 902,
    tensor_strides = 903,
    tensor_id = 906,
    tensor_is_by_value = 908,
    argument_ids = 1000,
    argument_pointers = 1001,
    argument_workspace = 1003,
    attention_query = 2800,
    attention_key = 2801,
    attention_value = 2802,
    attention_output = 2803,
    attention_scale = 2805,
  };

  static DataType data_type(DType dtype) {
    if (dtype == DType::float32) return DataType::float32;
    if (dtype == DType::float64) return DataType::float64;
    return dtype == DType::float16 ? DataType::float16 : DataType::bfloat16;
  }

  /// A convolution or one of its gradients. Each takes the descriptors of two operands, of the
  /// convolution, and of the result.
  struct Pass {
    Status (*suggest)(void* handle, void* first, void* second, void* convolution, void* out,
                      int wanted, int* count, Suggestion* suggestions) = nullptr;
    Status (*workspace_bytes)(void* handle, void* first, void* second, void* convolution, void* out,
                              int algorithm, std::size_t* bytes) = nullptr;
    Status (*run)(void* handle, const void* alpha, void* first_like, const void* first,
                  void* second_like, const void* second, void* convolution, int algorithm,
                  void* workspace, std::size_t workspace_bytes, const void* beta, void* out_like,
                  void* out) = nullptr;
  };

  /// libcudnn.so itself ends the process if one of its parts is missing, so this loads the parts.
  explicit CudnnApi(const std::string& file = library_file("cudnn_cnn", 9)) : library{file} {
    library.bind(cuda_version, "cudnnGetCudartVersion");
    library.bind(describe, "cudnnGetErrorString");
    library.bind(create, "cudnnCreate");
    library.bind(set_stream, "cudnnSetStream");

    library.bind(create_descriptor, "cudnnBackendCreateDescriptor");
    library.bind(destroy_descriptor, "cudnnBackendDestroyDescriptor");
    library.bind(set_attribute, "cudnnBackendSetAttribute");
    library.bind(get_attribute, "cudnnBackendGetAttribute");
    library.bind(finalize, "cudnnBackendFinalize");
    library.bind(execute, "cudnnBackendExecute");

    library.bind(create_tensor, "cudnnCreateTensorDescriptor");
    library.bind(destroy_tensor, "cudnnDestroyTensorDescriptor");
    library.bind(set_tensor, "cudnnSetTensor4dDescriptor");
    library.bind(create_filter, "cudnnCreateFilterDescriptor");
    library.bind(destroy_filter, "cudnnDestroyFilterDescriptor");
    library.bind(set_filter, "cudnnSetFilter4dDescriptor");
    library.bind(create_convolution, "cudnnCreateConvolutionDescriptor");
    library.bind(destroy_convolution, "cudnnDestroyConvolutionDescriptor");
    library.bind(set_convolution, "cudnnSetConvolution2dDescriptor");
    library.bind(set_groups, "cudnnSetConvolutionGroupCount");
    library.bind(set_math, "cudnnSetConvolutionMathType");
    library.bind(output_size, "cudnnGetConvolution2dForwardOutputDim");
    bind(forward, "Forward");
    bind(input_gradient, "BackwardData");
    bind(weight_gradient, "BackwardFilter");
    if (library.failure().empty()) check_companions();
  }

  SharedLibrary library;

  std::size_t (*cuda_version)() = nullptr;
  const char* (*describe)(Status status) = nullptr;
  Status (*create)(void** handle) = nullptr;
  Status (*set_stream)(void* handle, cudaStream_t stream) = nullptr;

  Status (*create_descriptor)(Kind kind, void** descriptor) = nullptr;
  Status (*destroy_descriptor)(void* descriptor) = nullptr;
  Status (*set_attribute)(void* descriptor, Attribute which, Type type, std::int64_t count,
                          const void* values) = nullptr;
  Status (*get_attribute)(void* descriptor, Attribute which, Type type, std::int64_t wanted,
                          std::int64_t* count, void* values) = nullptr;
  Status (*finalize)(void* descriptor) = nullptr;
  Status (*execute)(void* handle, void* plan, void* arguments) = nullptr;

  Status (*create_tensor)(void** tensor) = nullptr;
  Status (*destroy_tensor)(void* tensor) = nullptr;
  Status (*set_tensor)(void* tensor, int format, DataType type, int n, int c, int h,
                       int w) = nullptr;
  Status (*create_filter)(void** filter) = nullptr;
  Status (*destroy_filter)(void* filter) = nullptr;
  Status (*set_filter)(void* filter, DataType type, int format, int k, int c, int h,
                       int w) = nullptr;
  Status (*create_convolution)(void** convolution) = nullptr;
  Status (*destroy_convolution)(void* convolution) = nullptr;
  Status (*set_convolution)(void* convolution, int padding_h, int padding_w, int stride_h,
                            int stride_w, int dilation_h, int dilation_w, int mode,
                            DataType sums) = nullptr;
  Status (*set_groups)(void* convolution, int groups) = nullptr;
  Status (*set_math)(void* convolution, Math math) = nullptr;
  Status (*output_size)(void* convolution, void* input, void* filter, int* n, int* c, int* h,
                        int* w) = nullptr;

  Pass forward;          ///< Of the input and the filter.
  Pass input_gradient;   ///< Of the filter and the output's gradient.
  Pass weight_gradient;  ///< Of the input and the output's gradient.

 private:
  void bind(Pass& pass, const std::string& name) {
    library.bind(pass.suggest, ("cudnnGetConvolution" + name + "Algorithm_v7").c_str());
    library.bind(pass.workspace_bytes, ("cudnnGetConvolution" + name + "WorkspaceSize").c_str());
    library.bind(pass.run, ("cudnnConvolution" + name).c_str());
  }

  /// cuDNN loads the cuBLASLt of its own CUDA when it needs that, and may end the process without.
  void check_companions() {
    if (const std::size_t major = cuda_version() / 1000; major != CUDART_VERSION / 1000)
      return library.refuse(library.path() + " is for CUDA " + std::to_string(major));
    if (const SharedLibrary needed{CublasLtApi::file_name()}; !needed.failure().empty())
      library.refuse(needed.failure());
  }
};

}  // namespace devsel::detail::gpu
