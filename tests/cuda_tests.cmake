# The device tests on a real GPU if there is one, and on the simulator in any case.

add_test(NAME "gpu: all device tests"
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/on_gpu.sh $<TARGET_FILE:has_gpu> $<TARGET_FILE:device_tests>)
set_tests_properties("gpu: all device tests" PROPERTIES LABELS gpu SKIP_RETURN_CODE 77)
add_executable(has_gpu has_gpu.cpp)
target_link_libraries(has_gpu PRIVATE devsel::devsel devsel_warnings)

devsel_add_test_folders(scenario_archives scenarios)
devsel_link_simulated_program(device_tests test_support ${device_archives})
devsel_link_simulated_program(scenario_tests test_support ${scenario_archives})
if(scenario_archives)
  target_include_directories(${scenario_archives} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_include_directories(${scenario_archives} PRIVATE ${PROJECT_SOURCE_DIR}/examples)
endif()

add_library(local_memory_canary STATIC)
devsel_cuda_sources(local_memory_canary local_memory_canary.cu)
function(devsel_check_local_memory name target)
  add_test(NAME "ptxas: ${name}" COMMAND ${CMAKE_COMMAND}
    "-Dobjects=$<FILTER:$<TARGET_PROPERTY:${target},SOURCES>,INCLUDE,\\.o$>"
    -P ${CMAKE_CURRENT_SOURCE_DIR}/local_memory.cmake)
  set_tests_properties("ptxas: ${name}" PROPERTIES LABELS ptxas ${ARGN})
endfunction()
devsel_check_local_memory("no kernel spills to local memory" devsel_cuda)
devsel_check_local_memory("a spill is noticed" local_memory_canary
  PASS_REGULAR_EXPRESSION "use local memory.*spills")
devsel_check_local_memory("a stack frame is noticed" local_memory_canary
  PASS_REGULAR_EXPRESSION "use local memory.*for has_frame")

# The user's own settings must not reach tests that choose their devices.
set(clean_env ${CMAKE_COMMAND} -E env --unset=CUDA_VISIBLE_DEVICES --unset=DEVSEL_DEVICE)
set(simulate ${CMAKE_CURRENT_SOURCE_DIR}/simulator/run ${PROJECT_BINARY_DIR}/simulator)
set(coverage ${CMAKE_CURRENT_BINARY_DIR}/kernel_coverage)
file(MAKE_DIRECTORY ${coverage})

function(devsel_add_simulated_test name target)
  cmake_parse_arguments(PARSE_ARGV 2 test "" "" "ENV;ARGS")
  add_test(NAME "simulator: ${name}"
    COMMAND ${clean_env} ${test_ENV} ${simulate} $<TARGET_FILE:${target}> ${test_ARGS})
  set_tests_properties("simulator: ${name}" PROPERTIES LABELS simulator)
endfunction()

# cuda:1 is not the current GPU, which exposes a call that forgets to switch. With no cache, the
# simulator sees each tensor's true bounds.
devsel_add_simulated_test("all device tests on cuda:1" device_tests_simulated
  ENV DEVSEL_TEST_DEVICE=cuda:1 DEVSEL_SIM_COVERAGE_DIR=${coverage})
devsel_add_simulated_test("all device tests on cuda:0 with no cache" device_tests_simulated
  ENV DEVSEL_TEST_DEVICE=cuda:0 DEVSEL_NO_CACHE=1)
devsel_add_simulated_test("op tables one lane at a time" device_tests_simulated
  ENV DEVSEL_TEST_DEVICE=cuda:0 DEVSEL_SIM_ONE_LANE=1 ARGS [table])
# The slowest test, which would otherwise end alone.
set_tests_properties("simulator: op tables one lane at a time" PROPERTIES COST 100)
devsel_add_simulated_test("matrix products with cuBLAS hidden" device_tests_simulated
  ENV DEVSEL_TEST_DEVICE=cuda:0 DEVSEL_SIM_HIDE=cublas ARGS "matrix products*")
devsel_add_simulated_test("status with cuBLAS and NVML hidden" scenario_tests_simulated
  ENV "DEVSEL_SIM_HIDE=cublas nvml" ARGS [hidden-libraries])
devsel_add_simulated_test("cuBLAS in a Python environment" scenario_tests_simulated
  ENV DEVSEL_SIM_HIDE=cublas ARGS [cublas-off-the-path])

add_test(NAME "simulator: forget earlier launches"
  COMMAND ${CMAKE_COMMAND} -E rm -f ${coverage}/registered.txt ${coverage}/launched.txt)
add_test(NAME "simulator: every kernel was launched"
  COMMAND ${CMAKE_COMMAND} -Dfolder=${coverage} -P ${CMAKE_CURRENT_SOURCE_DIR}/kernel_coverage.cmake)
set_tests_properties("simulator: forget earlier launches" PROPERTIES
  LABELS simulator FIXTURES_SETUP no_launches)
set_tests_properties("simulator: all device tests on cuda:1" PROPERTIES
  FIXTURES_REQUIRED no_launches FIXTURES_SETUP launches)
set_tests_properties("simulator: every kernel was launched" PROPERTIES
  LABELS simulator FIXTURES_REQUIRED launches)

# Each scenario gets a process of its own, since devsel probes a GPU only once.
set_property(TARGET scenario_tests_simulated PROPERTY CROSSCOMPILING_EMULATOR ${clean_env} ${simulate})
catch_discover_tests(scenario_tests_simulated TEST_PREFIX "simulator: " PROPERTIES LABELS simulator)
set_property(TARGET scenario_tests_simulated
  PROPERTY CROSSCOMPILING_EMULATOR ${clean_env} DEVSEL_NO_CACHE=1 ${simulate})
catch_discover_tests(scenario_tests_simulated TEST_PREFIX "simulator, no cache: "
  TEST_SPEC "~[caching]~[.]" PROPERTIES LABELS simulator)
set_property(TARGET scenario_tests_simulated PROPERTY CROSSCOMPILING_EMULATOR)

add_subdirectory(scenarios/linking)
