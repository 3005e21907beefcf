# What is asked of the CUDA backend as a whole.

add_executable(has_gpu has_gpu.cpp)
target_link_libraries(has_gpu PRIVATE devsel_library devsel::devsel devsel_warnings)
devsel_add_gpu_test("all device tests" device_tests)

add_library(local_memory_canary STATIC)
devsel_cuda_sources(local_memory_canary checks/local_memory_canary.cu)
function(devsel_check_local_memory name target)
  add_test(NAME "ptxas: ${name}" COMMAND ${CMAKE_COMMAND}
    "-Dobjects=$<FILTER:$<TARGET_PROPERTY:${target},SOURCES>,INCLUDE,\\.o$>"
    -P ${devsel_test_dir}/checks/local_memory.cmake)
  set_tests_properties("ptxas: ${name}" PROPERTIES LABELS ptxas ${ARGN})
endfunction()
devsel_check_local_memory("no kernel spills to local memory" devsel_cuda)
devsel_check_local_memory("a spill is noticed" local_memory_canary
  PASS_REGULAR_EXPRESSION "use local memory.*spills")
devsel_check_local_memory("a stack frame is noticed" local_memory_canary
  PASS_REGULAR_EXPRESSION "use local memory.*for has_frame")

# As a GPU host runs them, so that each test meets the streams and caches that others have left.
devsel_add_simulated_test("all device tests in one process" device_tests_simulated
  ENV DEVSEL_TEST_DEVICE=cuda:0 LABELS slow)
devsel_add_simulated_test("matrix products with cuBLAS hidden" device_tests_simulated
  ENV DEVSEL_TEST_DEVICE=cuda:0 DEVSEL_SIM_HIDE=cublas ARGS "matrix products*"
  LABELS tests/ops/matmul)
devsel_add_simulated_test("the library paths with every library hidden" device_tests_simulated
  ENV DEVSEL_TEST_DEVICE=cuda:0 "DEVSEL_SIM_HIDE=cublas cublasLt cudnn" ARGS [libraries]
  LABELS tests/runtime)
devsel_add_simulated_test("convolutions with cuDNN hidden" device_tests_simulated
  ENV DEVSEL_TEST_DEVICE=cuda:0 DEVSEL_SIM_HIDE=cudnn ARGS "*convolutions agree with PyTorch"
  LABELS tests/ops/convolution)

add_test(NAME "simulator: forget earlier launches"
  COMMAND ${CMAKE_COMMAND} -E rm -f ${coverage}/registered.txt ${coverage}/launched.txt)
add_test(NAME "simulator: every kernel was launched"
  COMMAND ${CMAKE_COMMAND} -Dfolder=${coverage} -P ${CMAKE_CURRENT_LIST_DIR}/kernel_coverage.cmake)
set_tests_properties("simulator: forget earlier launches" PROPERTIES
  LABELS simulator FIXTURES_SETUP no_launches)
set_tests_properties("simulator: every kernel was launched" PROPERTIES
  LABELS simulator FIXTURES_REQUIRED launches)
