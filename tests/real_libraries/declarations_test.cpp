// devsel declares these libraries' functions itself. This compiles only if the headers agree.

#include <cublasLt.h>
#include <cublas_v2.h>
#include <cudnn.h>

#include <cstddef>
#include <type_traits>

#include <devsel/backend/cuda/libraries/cudnn_api.cuh>

namespace devsel::test::declarations_test {

using Blas = detail::gpu::CublasApi;
using Lt = detail::gpu::CublasLtApi;
using Dnn = detail::gpu::CudnnApi;

/// Whether two types are passed in the same way. An enumeration counts as its integer, and a handle
/// as any pointer.
template <class A, class B>
constexpr bool passed_alike() {
  if constexpr (std::is_pointer_v<A> && std::is_pointer_v<B>) {
    using ToA = std::remove_cv_t<std::remove_pointer_t<A>>;
    using ToB = std::remove_cv_t<std::remove_pointer_t<B>>;
    if constexpr (std::is_scalar_v<ToA> || std::is_scalar_v<ToB>) {
      return passed_alike<ToA, ToB>();
    } else {
      return true;
    }
  } else if constexpr (std::is_scalar_v<A> && std::is_scalar_v<B>) {
    return sizeof(A) == sizeof(B) && std::is_pointer_v<A> == std::is_pointer_v<B> &&
           std::is_floating_point_v<A> == std::is_floating_point_v<B>;
  } else {
    return false;
  }
}

template <class Ours, class Theirs>
constexpr bool same_call = false;

template <class R, class... As, class S, class... Bs>
  requires(sizeof...(As) == sizeof...(Bs))
constexpr bool same_call<R (*)(As...), S (*)(Bs...)> =
    passed_alike<R, S>() && (passed_alike<As, Bs>() && ...);

constexpr bool same_value(auto ours, auto theirs) {
  return static_cast<int>(ours) == static_cast<int>(theirs);
}

static_assert(!same_call<int (*)(int), int (*)(long)> &&
              !same_call<int (*)(int*), int (*)(long*)> &&
              !same_call<int (*)(int), int (*)(int, int)>);

static_assert(same_call<decltype(Blas::create), decltype(&cublasCreate_v2)>);
static_assert(same_call<decltype(Blas::set_stream), decltype(&cublasSetStream_v2)>);
static_assert(same_call<decltype(Blas::set_workspace), decltype(&cublasSetWorkspace_v2)>);
static_assert(same_call<decltype(Blas::set_math_mode), decltype(&cublasSetMathMode)>);
static_assert(same_call<decltype(Blas::describe), decltype(&cublasGetStatusString)>);
static_assert(same_call<decltype(Blas::sgemm), decltype(&cublasSgemmStridedBatched)>);
static_assert(same_call<decltype(Blas::dgemm), decltype(&cublasDgemmStridedBatched)>);
static_assert(same_value(Blas::Status::allocation_failed, CUBLAS_STATUS_ALLOC_FAILED));
static_assert(same_value(Blas::Status::architecture_mismatch, CUBLAS_STATUS_ARCH_MISMATCH));
static_assert(same_value(Blas::Status::not_supported, CUBLAS_STATUS_NOT_SUPPORTED));
static_assert(same_value(Blas::MathMode::tf32, CUBLAS_TF32_TENSOR_OP_MATH));
static_assert(same_value(Blas::MathMode::float_sums,
                         CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION));
static_assert(same_value(Blas::DataType::float32, CUDA_R_32F));
static_assert(same_value(Blas::DataType::float16, CUDA_R_16F));
static_assert(same_value(Blas::DataType::bfloat16, CUDA_R_16BF));
static_assert(same_value(Blas::compute_in_float, CUBLAS_COMPUTE_32F));
static_assert(same_value(Blas::default_algorithm, CUBLAS_GEMM_DEFAULT));

static_assert(same_call<decltype(Lt::create), decltype(&cublasLtCreate)>);
static_assert(same_call<decltype(Lt::describe), decltype(&cublasLtGetStatusString)>);
static_assert(same_call<decltype(Lt::create_product), decltype(&cublasLtMatmulDescCreate)>);
static_assert(same_call<decltype(Lt::destroy_product), decltype(&cublasLtMatmulDescDestroy)>);
static_assert(same_call<decltype(Lt::set_product), decltype(&cublasLtMatmulDescSetAttribute)>);
static_assert(same_call<decltype(Lt::create_layout), decltype(&cublasLtMatrixLayoutCreate)>);
static_assert(same_call<decltype(Lt::destroy_layout), decltype(&cublasLtMatrixLayoutDestroy)>);
static_assert(
    same_call<decltype(Lt::create_preference), decltype(&cublasLtMatmulPreferenceCreate)>);
static_assert(
    same_call<decltype(Lt::destroy_preference), decltype(&cublasLtMatmulPreferenceDestroy)>);
static_assert(
    same_call<decltype(Lt::set_preference), decltype(&cublasLtMatmulPreferenceSetAttribute)>);
static_assert(same_call<decltype(Lt::suggest), decltype(&cublasLtMatmulAlgoGetHeuristic)>);
static_assert(same_call<decltype(Lt::multiply), decltype(&cublasLtMatmul)>);
static_assert(same_value(Lt::compute_in_tf32, CUBLAS_COMPUTE_32F_FAST_TF32));
static_assert(same_value(Lt::reduce_in_compute_type, CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE));
static_assert(same_value(Lt::Attribute::transpose_a, CUBLASLT_MATMUL_DESC_TRANSA));
static_assert(same_value(Lt::Attribute::transpose_b, CUBLASLT_MATMUL_DESC_TRANSB));
static_assert(same_value(Lt::Attribute::epilogue, CUBLASLT_MATMUL_DESC_EPILOGUE));
static_assert(same_value(Lt::Attribute::bias, CUBLASLT_MATMUL_DESC_BIAS_POINTER));
static_assert(same_value(Lt::Preference::workspace_bytes,
                         CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES));
static_assert(same_value(Lt::Preference::reductions, CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK));
static_assert(same_value(Lt::Preference::alignment_a, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES));
static_assert(same_value(Lt::Preference::alignment_b, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES));
static_assert(same_value(Lt::Preference::alignment_c, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES));
static_assert(same_value(Lt::Preference::alignment_d, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES));
static_assert(same_value(Lt::Epilogue::none, CUBLASLT_EPILOGUE_DEFAULT));
static_assert(same_value(Lt::Epilogue::relu | Lt::Epilogue::bias, CUBLASLT_EPILOGUE_RELU_BIAS));
static_assert(same_value(Lt::Epilogue::bias, CUBLASLT_EPILOGUE_BIAS));
static_assert(same_value(Lt::Epilogue::gelu | Lt::Epilogue::bias, CUBLASLT_EPILOGUE_GELU_BIAS));
static_assert(sizeof(Lt::Suggestion) == sizeof(cublasLtMatmulHeuristicResult_t) &&
              offsetof(Lt::Suggestion, workspace_bytes) ==
                  offsetof(cublasLtMatmulHeuristicResult_t, workspaceSize) &&
              offsetof(Lt::Suggestion, status) == offsetof(cublasLtMatmulHeuristicResult_t, state));

static_assert(same_call<decltype(Dnn::cuda_version), decltype(&cudnnGetCudartVersion)>);
static_assert(same_call<decltype(Dnn::describe), decltype(&cudnnGetErrorString)>);
static_assert(same_call<decltype(Dnn::create), decltype(&cudnnCreate)>);
static_assert(same_call<decltype(Dnn::set_stream), decltype(&cudnnSetStream)>);
static_assert(same_call<decltype(Dnn::create_descriptor), decltype(&cudnnBackendCreateDescriptor)>);
static_assert(
    same_call<decltype(Dnn::destroy_descriptor), decltype(&cudnnBackendDestroyDescriptor)>);
static_assert(same_call<decltype(Dnn::set_attribute), decltype(&cudnnBackendSetAttribute)>);
static_assert(same_call<decltype(Dnn::get_attribute), decltype(&cudnnBackendGetAttribute)>);
static_assert(same_call<decltype(Dnn::finalize), decltype(&cudnnBackendFinalize)>);
static_assert(same_call<decltype(Dnn::execute), decltype(&cudnnBackendExecute)>);
static_assert(same_call<decltype(Dnn::create_tensor), decltype(&cudnnCreateTensorDescriptor)>);
static_assert(same_call<decltype(Dnn::destroy_tensor), decltype(&cudnnDestroyTensorDescriptor)>);
static_assert(same_call<decltype(Dnn::set_tensor), decltype(&cudnnSetTensor4dDescriptor)>);
static_assert(same_call<decltype(Dnn::create_filter), decltype(&cudnnCreateFilterDescriptor)>);
static_assert(same_call<decltype(Dnn::destroy_filter), decltype(&cudnnDestroyFilterDescriptor)>);
static_assert(same_call<decltype(Dnn::set_filter), decltype(&cudnnSetFilter4dDescriptor)>);
static_assert(
    same_call<decltype(Dnn::create_convolution), decltype(&cudnnCreateConvolutionDescriptor)>);
static_assert(
    same_call<decltype(Dnn::destroy_convolution), decltype(&cudnnDestroyConvolutionDescriptor)>);
static_assert(
    same_call<decltype(Dnn::set_convolution), decltype(&cudnnSetConvolution2dDescriptor)>);
static_assert(same_call<decltype(Dnn::set_groups), decltype(&cudnnSetConvolutionGroupCount)>);
static_assert(same_call<decltype(Dnn::set_math), decltype(&cudnnSetConvolutionMathType)>);
static_assert(
    same_call<decltype(Dnn::output_size), decltype(&cudnnGetConvolution2dForwardOutputDim)>);
static_assert(
    same_call<decltype(Dnn::Pass::suggest), decltype(&cudnnGetConvolutionForwardAlgorithm_v7)>);
static_assert(same_call<decltype(Dnn::Pass::workspace_bytes),
                        decltype(&cudnnGetConvolutionForwardWorkspaceSize)>);
static_assert(same_call<decltype(Dnn::Pass::run), decltype(&cudnnConvolutionForward)>);
static_assert(same_call<decltype(Dnn::Pass::suggest),
                        decltype(&cudnnGetConvolutionBackwardDataAlgorithm_v7)>);
static_assert(same_call<decltype(Dnn::Pass::workspace_bytes),
                        decltype(&cudnnGetConvolutionBackwardDataWorkspaceSize)>);
static_assert(same_call<decltype(Dnn::Pass::run), decltype(&cudnnConvolutionBackwardData)>);
static_assert(same_call<decltype(Dnn::Pass::suggest),
                        decltype(&cudnnGetConvolutionBackwardFilterAlgorithm_v7)>);
static_assert(same_call<decltype(Dnn::Pass::workspace_bytes),
                        decltype(&cudnnGetConvolutionBackwardFilterWorkspaceSize)>);
static_assert(same_call<decltype(Dnn::Pass::run), decltype(&cudnnConvolutionBackwardFilter)>);

template <class Theirs>
constexpr bool is_like_our_suggestion =
    sizeof(Dnn::Suggestion) == sizeof(Theirs) &&
    offsetof(Dnn::Suggestion, status) == offsetof(Theirs, status) &&
    offsetof(Dnn::Suggestion, algorithm) == offsetof(Theirs, algo) &&
    offsetof(Dnn::Suggestion, determinism) == offsetof(Theirs, determinism);
static_assert(is_like_our_suggestion<cudnnConvolutionFwdAlgoPerf_t> &&
              is_like_our_suggestion<cudnnConvolutionBwdDataAlgoPerf_t> &&
              is_like_our_suggestion<cudnnConvolutionBwdFilterAlgoPerf_t>);

static_assert(same_value(Dnn::DataType::float32, CUDNN_DATA_FLOAT));
static_assert(same_value(Dnn::DataType::float64, CUDNN_DATA_DOUBLE));
static_assert(same_value(Dnn::DataType::float16, CUDNN_DATA_HALF));
static_assert(same_value(Dnn::DataType::bfloat16, CUDNN_DATA_BFLOAT16));
static_assert(same_value(Dnn::Math::usual, CUDNN_DEFAULT_MATH));
static_assert(same_value(Dnn::Math::tensor_cores, CUDNN_TENSOR_OP_MATH));
static_assert(same_value(Dnn::Math::no_tensor_cores, CUDNN_FMA_MATH));
static_assert(same_value(Dnn::channels_first, CUDNN_TENSOR_NCHW));
static_assert(same_value(Dnn::cross_correlation, CUDNN_CROSS_CORRELATION));
static_assert(same_value(Dnn::deterministic, CUDNN_DETERMINISTIC));
static_assert(same_value(Dnn::usual_heuristics, CUDNN_HEUR_MODE_A));
static_assert(same_value(Dnn::last_plain_forward, CUDNN_CONVOLUTION_FWD_ALGO_GEMM));
static_assert(same_value(Dnn::plain_gradient, CUDNN_CONVOLUTION_BWD_DATA_ALGO_1));
static_assert(same_value(Dnn::plain_gradient, CUDNN_CONVOLUTION_BWD_FILTER_ALGO_1));
static_assert(same_value(Dnn::Kind::engine_config, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR));
static_assert(same_value(Dnn::Kind::heuristics, CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR));
static_assert(same_value(Dnn::Kind::plan, CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR));
static_assert(same_value(Dnn::Kind::graph, CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR));
static_assert(same_value(Dnn::Kind::arguments, CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR));
static_assert(same_value(Dnn::Kind::tensor, CUDNN_BACKEND_TENSOR_DESCRIPTOR));
static_assert(same_value(Dnn::Kind::attention, CUDNN_BACKEND_OPERATION_SDPA_FWD_DESCRIPTOR));
static_assert(same_value(Dnn::Type::handle, CUDNN_TYPE_HANDLE));
static_assert(same_value(Dnn::Type::data_type, CUDNN_TYPE_DATA_TYPE));
static_assert(same_value(Dnn::Type::boolean, CUDNN_TYPE_BOOLEAN));
static_assert(same_value(Dnn::Type::int64, CUDNN_TYPE_INT64));
static_assert(same_value(Dnn::Type::pointer, CUDNN_TYPE_VOID_PTR));
static_assert(same_value(Dnn::Type::heuristics_mode, CUDNN_TYPE_HEUR_MODE));
static_assert(same_value(Dnn::Type::descriptor, CUDNN_TYPE_BACKEND_DESCRIPTOR));
static_assert(same_value(Dnn::Attribute::heuristics_mode, CUDNN_ATTR_ENGINEHEUR_MODE));
static_assert(same_value(Dnn::Attribute::heuristics_graph, CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH));
static_assert(same_value(Dnn::Attribute::heuristics_results, CUDNN_ATTR_ENGINEHEUR_RESULTS));
static_assert(same_value(Dnn::Attribute::plan_handle, CUDNN_ATTR_EXECUTION_PLAN_HANDLE));
static_assert(same_value(Dnn::Attribute::plan_engine_config,
                         CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG));
static_assert(same_value(Dnn::Attribute::plan_workspace_bytes,
                         CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE));
static_assert(same_value(Dnn::Attribute::graph_handle, CUDNN_ATTR_OPERATIONGRAPH_HANDLE));
static_assert(same_value(Dnn::Attribute::graph_operations, CUDNN_ATTR_OPERATIONGRAPH_OPS));
static_assert(same_value(Dnn::Attribute::tensor_alignment, CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT));
static_assert(same_value(Dnn::Attribute::tensor_type, CUDNN_ATTR_TENSOR_DATA_TYPE));
static_assert(same_value(Dnn::Attribute::tensor_sizes, CUDNN_ATTR_TENSOR_DIMENSIONS));
static_assert(same_value(Dnn::Attribute::tensor_strides, CUDNN_ATTR_TENSOR_STRIDES));
static_assert(same_value(Dnn::Attribute::tensor_id, CUDNN_ATTR_TENSOR_UNIQUE_ID));
static_assert(same_value(Dnn::Attribute::tensor_is_by_value, CUDNN_ATTR_TENSOR_IS_BY_VALUE));
static_assert(same_value(Dnn::Attribute::argument_ids, CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS));
static_assert(same_value(Dnn::Attribute::argument_pointers, CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS));
static_assert(same_value(Dnn::Attribute::argument_workspace, CUDNN_ATTR_VARIANT_PACK_WORKSPACE));
static_assert(same_value(Dnn::Attribute::attention_query, CUDNN_ATTR_OPERATION_SDPA_FWD_QDESC));
static_assert(same_value(Dnn::Attribute::attention_key, CUDNN_ATTR_OPERATION_SDPA_FWD_KDESC));
static_assert(same_value(Dnn::Attribute::attention_value, CUDNN_ATTR_OPERATION_SDPA_FWD_VDESC));
static_assert(same_value(Dnn::Attribute::attention_output, CUDNN_ATTR_OPERATION_SDPA_FWD_ODESC));
static_assert(same_value(Dnn::Attribute::attention_scale, CUDNN_ATTR_OPERATION_SDPA_FWD_SCALEDESC));

}  // namespace devsel::test::declarations_test
