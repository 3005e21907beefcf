# The GPU bundle, which docs/benchmarking.md describes, and its tests.

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR CMAKE_CROSSCOMPILING)
  return()
endif()
set(bundle_scripts ${CMAKE_CURRENT_LIST_DIR})

function(devsel_add_bundle_test name script)
  add_test(NAME "bundle: ${name}" COMMAND python3 -B ${bundle_scripts}/${script} ${ARGN})
  set_tests_properties("bundle: ${name}" PROPERTIES LABELS cpu)
endfunction()

devsel_add_bundle_test("run, with fake programs" run_test.py)
# The slowest test, which would otherwise end alone.
set_tests_properties("bundle: run, with fake programs" PROPERTIES COST 100)
devsel_add_bundle_test("make.sh, with fake programs" make_test.py)
devsel_add_bundle_test("the PyTorch twin, with a fake PyTorch" twin_test.py)
devsel_add_bundle_test("a killed report keeps its figures" report_test.py $<TARGET_FILE:report>)

if(NOT DEVSEL_HAS_CUDA OR NOT TARGET stress_tests)
  return()
endif()

devsel_add_test_folder(archive bundle)
devsel_link_program(shared_memory_tests ${archive} test_support)
devsel_link_simulated_program(shared_memory_tests ${archive} test_support)

function(devsel_check_racecheck_coverage name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "ARGS;PROPERTIES")
  add_test(NAME "simulator: ${name}"
    COMMAND ${bundle_scripts}/racecheck_coverage.sh
      "$<FILTER:$<TARGET_PROPERTY:devsel_cuda,SOURCES>,INCLUDE,\\.o$>" --
      ${clean_env} DEVSEL_TEST_DEVICE=cuda:1 DEVSEL_SIM_HIDE=cublas DEVSEL_SIM_ONE_LANE=1
      ${simulate} $<TARGET_FILE:shared_memory_tests_simulated> ${test_ARGS}
    COMMAND_EXPAND_LISTS)
  set_tests_properties("simulator: ${name}" PROPERTIES LABELS simulator ${test_PROPERTIES})
endfunction()
devsel_check_racecheck_coverage("racecheck's tests launch every kernel that uses shared memory")
devsel_check_racecheck_coverage("a kernel that racecheck would miss is noticed" ARGS "clipping*"
  PROPERTIES PASS_REGULAR_EXPRESSION "were not launched.*DeviceRadixSort.*tiled_gemm_kernel<float>")

devsel_add_simulated_test("the tests of huge tensors, at a small size" stress_tests_simulated
  ENV DEVSEL_TEST_DEVICE=cuda:1 DEVSEL_TEST_EDGE_BITS=16 ARGS "[huge],[vast]")

# devsel_add_bundle(target description [OPTIONS option...] PROGRAMS target...)
function(devsel_add_bundle target description)
  cmake_parse_arguments(PARSE_ARGV 2 bundle "" "" "OPTIONS;PROGRAMS")
  list(TRANSFORM bundle_PROGRAMS REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE files)
  add_custom_target(${target}
    COMMAND ${bundle_scripts}/make.sh ${bundle_OPTIONS} ${PROJECT_BINARY_DIR}/gpu-bundle
      "devsel ${PROJECT_VERSION}, CUDA ${CUDAToolkit_VERSION}, ${description}" ${files}
    DEPENDS ${bundle_PROGRAMS} USES_TERMINAL VERBATIM)
endfunction()

set(bundled device_info matmul linear classify train custom_kernel report op_report
  device_tests stress_tests shared_memory_tests)
list(TRANSFORM bundled APPEND _simulated OUTPUT_VARIABLE bundled_for_simulator)
if(TARGET interop_bridge)
  list(APPEND bundled interop_bridge)
endif()

list(JOIN CMAKE_CUDA_ARCHITECTURES " " bundled_architectures)
devsel_add_bundle(gpu_bundle "architectures ${bundled_architectures}" PROGRAMS ${bundled})
devsel_add_bundle(gpu_bundle_simulated "simulated"
  OPTIONS --simulator ${PROJECT_BINARY_DIR}/simulator PROGRAMS ${bundled_for_simulator})
