# How test files become archives, and how a test is run on the simulator.

set(devsel_test_dir ${CMAKE_CURRENT_SOURCE_DIR})

# The files are compiled as one unit, so their helpers go in a namespace named for the file.
function(devsel_add_test_unit name)
  add_library(${name} STATIC ${ARGN})
  target_link_libraries(${name} PUBLIC devsel_core devsel_test_main PRIVATE devsel_warnings)
  target_compile_definitions(${name} PRIVATE DEVSEL_TEST_DIR="${devsel_test_dir}")
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# Sets `result` to the test files in `folder` that this build includes.
function(devsel_find_test_files result folder)
  file(GLOB files CONFIGURE_DEPENDS ${devsel_test_dir}/${folder}/*_test.cpp)
  list(FILTER files INCLUDE REGEX "${DEVSEL_TEST_FILTER}.*")
  if(WIN32)
    list(FILTER files EXCLUDE REGEX "_posix_test.cpp$")
  else()
    list(FILTER files EXCLUDE REGEX "_windows_test.cpp$")
  endif()
  if(NOT DEVSEL_DLPACK_INCLUDE)
    list(FILTER files EXCLUDE REGEX "/dlpack_test.cpp$")
  endif()
  if(NOT DEVSEL_CUDNN_INCLUDE_DIR)
    list(FILTER files EXCLUDE REGEX "/cudnn_test.cpp$")
  endif()
  set(${result} ${files} PARENT_SCOPE)
endfunction()

# Tests of the CPU kernels compile kernels of their own, and so keep the build's optimisation.
function(devsel_add_test_archive name)
  devsel_add_test_unit(${name} ${ARGN})
  target_link_libraries(${name} PUBLIC devsel_library)
  if(NOT name MATCHES "_cpu$")
    target_compile_options(${name} PRIVATE ${DEVSEL_TEST_OPTIONS})
    target_precompile_headers(${name} REUSE_FROM test_support)
  endif()
endfunction()

# Sets `result` to an archive of the tests in `folder`, or to nothing if it has none.
function(devsel_add_test_folder result folder)
  devsel_find_test_files(files ${folder})
  set(name "")
  if(files)
    string(MAKE_C_IDENTIFIER tests_${folder} name)
    devsel_add_test_archive(${name} ${files})
  endif()
  set(${result} ${name} PARENT_SCOPE)
endfunction()

# The user's own settings must not reach tests that choose their devices.
set(clean_env ${CMAKE_COMMAND} -E env --unset=CUDA_VISIBLE_DEVICES --unset=DEVSEL_DEVICE)
set(simulate ${devsel_test_dir}/simulator/run ${PROJECT_BINARY_DIR}/simulator)

function(devsel_add_simulated_test name target)
  cmake_parse_arguments(PARSE_ARGV 2 test "" "" "ENV;ARGS;LABELS")
  add_test(NAME "simulator: ${name}"
    COMMAND ${clean_env} ${test_ENV} ${simulate} $<TARGET_FILE:${target}> ${test_ARGS})
  set_property(TEST "simulator: ${name}" PROPERTY LABELS simulator ${test_LABELS})
endfunction()

# A test that is skipped where there is no GPU.
function(devsel_add_gpu_test name target)
  add_test(NAME "gpu: ${name}"
    COMMAND ${devsel_test_dir}/on_gpu.sh $<TARGET_FILE:has_gpu> $<TARGET_FILE:${target}> ${ARGN})
  set_tests_properties("gpu: ${name}" PROPERTIES LABELS gpu SKIP_RETURN_CODE 77)
endfunction()
