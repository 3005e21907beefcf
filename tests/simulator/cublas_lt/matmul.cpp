// cuBLASLt's product with an epilogue, for column-major matrices of 16 or 32 bits that are summed
// in float.

#include <cublasLt.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <vector>

#include "library/stand_in.hpp"

using namespace devsel::sim;

struct cublasLtContext {
  int device = 0;
};

namespace {

using Index = std::int64_t;

constexpr std::size_t needed_workspace = 1024;
constexpr std::uint64_t only_algorithm = 0x5151;

struct Description {
  cublasComputeType_t compute = CUBLAS_COMPUTE_32F;
  std::array<std::int32_t, 2> operations{};
  std::uint32_t epilogue = CUBLASLT_EPILOGUE_DEFAULT;
  const void* bias = nullptr;
};

struct MatrixLayout {
  Format format;
  Index rows;
  Index columns;
  Index pitch;

  bool operator==(const MatrixLayout&) const = default;
};

struct Preference {
  std::uint64_t workspace_bytes = 0;
  std::uint32_t reductions = CUBLASLT_REDUCTION_SCHEME_MASK;
  std::array<std::uint32_t, 4> alignments{256, 256, 256, 256};
};

cublasStatus_t call(const char* name, Body body) {
  return library_call(Library::cublas_lt, name, CUBLAS_STATUS_EXECUTION_FAILED, body);
}

void require_valid(bool condition) { require_or(CUBLAS_STATUS_INVALID_VALUE, condition); }

template <class T>
void assign(T& field, const void* value, std::size_t bytes) {
  require_valid(value != nullptr && bytes == sizeof field);
  std::memcpy(static_cast<void*>(&field), value, bytes);
}

struct Product {
  Description description;
  MatrixLayout a, b, out;

  Product(const void* product, const void* left, const void* right, const void* addend,
          const void* result)
      : description{Live<Description>::at(product)},
        a{Live<MatrixLayout>::at(left)},
        b{Live<MatrixLayout>::at(right)},
        out{Live<MatrixLayout>::at(result)} {
    require_valid(Live<MatrixLayout>::at(addend) == out);
    require_valid((is_transposed(0) ? a.columns : a.rows) == out.rows &&
                  (is_transposed(1) ? b.rows : b.columns) == out.columns &&
                  (is_transposed(1) ? b.columns : b.rows) == depth());
    require_or(CUBLAS_STATUS_NOT_SUPPORTED,
               a.format == b.format && (out.format == a.format || out.format == Format::float32) &&
                   (description.compute == CUBLAS_COMPUTE_32F || a.format == Format::float32));
  }

  bool is_transposed(std::size_t operand) const {
    return description.operations[operand] != CUBLAS_OP_N;
  }
  Index depth() const { return is_transposed(0) ? a.rows : a.columns; }
  bool has(cublasLtEpilogue_t part) const { return (description.epilogue & part) != 0; }

  /// Each row of op(A), or each column of op(B), one after another.
  std::vector<double> lines(Accessor& memory, const void* data, const MatrixLayout& layout,
                            Index count, bool are_columns) const {
    const Elements elements{data, layout.format,
                            description.compute == CUBLAS_COMPUTE_32F_FAST_TF32};
    std::vector<double> values;
    for (Index line = 0; line < count; ++line) {
      for (Index k = 0; k < depth(); ++k)
        values.push_back(elements.read(
            memory, are_columns ? (line * layout.pitch) + k : (k * layout.pitch) + line));
    }
    return values;
  }

  double activated(double x) const {
    if (has(CUBLASLT_EPILOGUE_RELU))
      return x > 0 || (std::isnan(x) && machine().settings.relu_keeps_nan) ? x : 0;
    if (!has(CUBLASLT_EPILOGUE_GELU)) return x;
    return x / 2 * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + (0.044715 * x * x * x))));
  }

  void compute(Accessor& memory, double alpha, const void* left, const void* right,
               void* result) const {
    const std::vector<double> rows = lines(memory, left, a, out.rows, is_transposed(0));
    const std::vector<double> columns = lines(memory, right, b, out.columns, !is_transposed(1));
    for (Index j = 0; j < out.columns; ++j) {
      for (Index i = 0; i < out.rows; ++i) {
        double sum = 0;
        for (Index k = 0; k < depth(); ++k)
          sum += rows.begin()[(i * depth()) + k] * columns.begin()[(j * depth()) + k];
        const double bias = has(CUBLASLT_EPILOGUE_BIAS)
                                ? Elements{description.bias, out.format}.read(memory, i)
                                : 0;
        Elements{result, out.format}.write(memory, (j * out.pitch) + i,
                                           activated((alpha * sum) + bias));
      }
    }
  }
};

}  // namespace

cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle) {
  return call(__func__, [&] {
    require_or(CUBLAS_STATUS_NOT_INITIALIZED, machine().settings.cublas_lt);
    *handle = Live<cublasLtContext>::create({use_device()});
  });
}

const char* cublasLtGetStatusString(cublasStatus_t status) {
  return status == CUBLAS_STATUS_NOT_INITIALIZED ? "the library was not initialized"
                                                 : "the call failed";
}

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t* product, cublasComputeType_t compute,
                                        cudaDataType_t scalars) {
  return call(__func__, [&] {
    require_valid((compute == CUBLAS_COMPUTE_32F || compute == CUBLAS_COMPUTE_32F_FAST_TF32) &&
                  scalars == CUDA_R_32F);
    *product =
        reinterpret_cast<cublasLtMatmulDesc_t>(Live<Description>::create({.compute = compute}));
  });
}

cublasStatus_t cublasLtMatmulDescDestroy(cublasLtMatmulDesc_t product) {
  return call(__func__, [&] { Live<Description>::destroy(product); });
}

cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t product,
                                              cublasLtMatmulDescAttributes_t which,
                                              const void* value, std::size_t bytes) {
  return call(__func__, [&] {
    Description& description = Live<Description>::at(product);
    switch (which) {
      case CUBLASLT_MATMUL_DESC_TRANSA: return assign(description.operations[0], value, bytes);
      case CUBLASLT_MATMUL_DESC_TRANSB: return assign(description.operations[1], value, bytes);
      case CUBLASLT_MATMUL_DESC_EPILOGUE: return assign(description.epilogue, value, bytes);
      case CUBLASLT_MATMUL_DESC_BIAS_POINTER: return assign(description.bias, value, bytes);
      default:
        diagnose("unsupported attribute ", static_cast<int>(which), " of a cuBLASLt product");
    }
  });
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t* layout, cudaDataType type,
                                          std::uint64_t rows, std::uint64_t columns,
                                          std::int64_t pitch) {
  return call(__func__, [&] {
    require_valid((type == CUDA_R_32F || type == CUDA_R_16F || type == CUDA_R_16BF) &&
                  std::cmp_greater_equal(pitch, rows));
    const Format half = type == CUDA_R_16F ? Format::float16 : Format::bfloat16;
    *layout = reinterpret_cast<cublasLtMatrixLayout_t>(
        Live<MatrixLayout>::create({type == CUDA_R_32F ? Format::float32 : half,
                                    static_cast<Index>(rows), static_cast<Index>(columns), pitch}));
  });
}

cublasStatus_t cublasLtMatrixLayoutDestroy(cublasLtMatrixLayout_t layout) {
  return call(__func__, [&] { Live<MatrixLayout>::destroy(layout); });
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t* preference) {
  return call(__func__, [&] {
    *preference = reinterpret_cast<cublasLtMatmulPreference_t>(Live<Preference>::create());
  });
}

cublasStatus_t cublasLtMatmulPreferenceDestroy(cublasLtMatmulPreference_t preference) {
  return call(__func__, [&] { Live<Preference>::destroy(preference); });
}

cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t preference,
                                                    cublasLtMatmulPreferenceAttributes_t which,
                                                    const void* value, std::size_t bytes) {
  return call(__func__, [&] {
    Preference& wishes = Live<Preference>::at(preference);
    switch (which) {
      case CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES:
        return assign(wishes.workspace_bytes, value, bytes);
      case CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK:
        return assign(wishes.reductions, value, bytes);
      case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES:
        return assign(wishes.alignments[0], value, bytes);
      case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES:
        return assign(wishes.alignments[1], value, bytes);
      case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES:
        return assign(wishes.alignments[2], value, bytes);
      case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES:
        return assign(wishes.alignments[3], value, bytes);
      default: diagnose("unsupported preference ", static_cast<int>(which), " of cuBLASLt");
    }
  });
}

// The algorithm relies on all the alignment that it was promised.
cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t handle,
                                              cublasLtMatmulDesc_t description,
                                              cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                                              cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
                                              cublasLtMatmulPreference_t preference, int wanted,
                                              cublasLtMatmulHeuristicResult_t results[],
                                              int* count) {
  return call(__func__, [&] {
    Live<cublasLtContext>::at(handle);
    const Product product{description, a, b, c, d};
    const Preference& wishes = Live<Preference>::at(preference);
    require_valid(wanted > 0);
    if (product.out.format != Format::float32 &&
        wishes.reductions != CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE)
      diagnose("cuBLASLt may sum in half precision, as the preference allows it");

    results[0] = {};
    results[0].algo.data[0] = only_algorithm;
    results[0].algo.data[1] = std::ranges::max(wishes.alignments);
    results[0].algo.data[2] = results[0].workspaceSize =
        std::min<std::size_t>(needed_workspace, wishes.workspace_bytes);
    *count = 1;
  });
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t description,
                              const void* alpha, const void* a, cublasLtMatrixLayout_t a_layout,
                              const void* b, cublasLtMatrixLayout_t b_layout, const void* beta,
                              const void* c, cublasLtMatrixLayout_t c_layout, void* d,
                              cublasLtMatrixLayout_t d_layout,
                              const cublasLtMatmulAlgo_t* algorithm, void* workspace,
                              std::size_t workspace_bytes, cudaStream_t stream) {
  return call(__func__, [&] {
    const Product product{description, a_layout, b_layout, c_layout, d_layout};
    require_valid(algorithm != nullptr && algorithm->data[0] == only_algorithm &&
                  workspace_bytes >= algorithm->data[2] && address_of(workspace) % 256 == 0);
    require_or(CUBLAS_STATUS_NOT_SUPPORTED, *static_cast<const float*>(beta) == 0);
    if ((address_of(a) | address_of(b) | address_of(c) | address_of(d)) % algorithm->data[1] != 0)
      diagnose("misaligned address: cuBLASLt was promised ", algorithm->data[1], " bytes");

    const Index operand_bytes = Elements{a, product.a.format}.size() * product.depth() *
                                (product.out.rows + product.out.columns);
    ++machine().counters.gemms;
    machine().counters.gemm_bytes += operand_bytes + (Elements{d, product.out.format}.size() *
                                                      product.out.rows * product.out.columns);
    scheduler().enqueue(
        stream_for(Live<cublasLtContext>::at(handle).device, stream), "cublasLtMatmul",
        [=, factor = *static_cast<const float*>(alpha)](const Operation& operation) {
          Accessor memory(operation, Engine::kernel);
          use_workspace(memory, workspace, workspace_bytes);
          product.compute(memory, factor, a, b, d);
        });
  });
}
