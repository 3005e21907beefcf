# Each group of folders is compiled as one unit, so that the templates which its files share are
# compiled once. Helpers therefore go in a namespace named for their file.
#
#   host_tests       what has no device
#   device_tests     one body for every device: DEVSEL_TEST_DEVICE names the one to use
#   wide_tests       the kernels for AVX2 and AVX-512, emulated so that any CPU runs them
#   training_tests   the examples' models on Fashion-MNIST
#   scenario_tests   what needs the simulator to be steered or questioned
#   mpi_tests        what needs several processes
#   stress_tests     threads, fork, globals, exhausted memory and huge tensors
#   outside_main_tests   ops before main, and exit in a forked child

find_package(Catch2 REQUIRED)
include(Catch)

set(DEVSEL_TEST_FILTER "" CACHE STRING "Build only the test files that match this expression")
set(DEVSEL_OPTIMIZED_TESTS "" CACHE STRING "The groups of tests that get -O2 in any build")

# By its header, since conda-forge's DLPack 1.3 tells find_package that it is 0.6.
find_path(DEVSEL_DLPACK_INCLUDE dlpack/dlpack.h
  PATHS ${PROJECT_SOURCE_DIR}/build/dlpack/include NO_DEFAULT_PATH
  DOC "The folder with dlpack/dlpack.h, of version 1.x")
if(NOT DEVSEL_DLPACK_INCLUDE)
  message(STATUS "devsel: the DLPack tests are left out, as DEVSEL_DLPACK_INCLUDE is not set")
endif()

add_library(devsel_test_main STATIC support/main.cpp)
target_include_directories(devsel_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_features(devsel_test_main PUBLIC cxx_std_20)
target_compile_options(devsel_test_main PRIVATE -O0)
target_link_libraries(devsel_test_main PUBLIC Catch2::Catch2)
if(DEVSEL_DLPACK_INCLUDE)
  target_include_directories(devsel_test_main SYSTEM PUBLIC ${DEVSEL_DLPACK_INCLUDE})
endif()

function(devsel_add_test_objects name)
  add_library(${name} STATIC ${ARGN})
  target_link_libraries(${name} PUBLIC devsel_core devsel_test_main PRIVATE devsel_warnings)
  target_compile_definitions(${name} PRIVATE DEVSEL_TEST_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# Sets `result` to an archive for each group that has tests. A group is a folder, or several joined
# by "+", and takes the name of its first.
function(devsel_add_test_folders result)
  set(archives)
  foreach(group IN LISTS ARGN)
    string(REPLACE "+" ";" folders ${group})
    list(GET folders 0 name)
    list(TRANSFORM folders APPEND /*_test.cpp OUTPUT_VARIABLE patterns)
    list(TRANSFORM folders APPEND /*_test.cu OUTPUT_VARIABLE cuda_patterns)
    file(GLOB sources CONFIGURE_DEPENDS ${patterns})
    file(GLOB cuda_sources CONFIGURE_DEPENDS ${cuda_patterns})
    list(FILTER sources INCLUDE REGEX "${DEVSEL_TEST_FILTER}.*")
    list(FILTER cuda_sources INCLUDE REGEX "${DEVSEL_TEST_FILTER}.*")
    if(NOT DEVSEL_DLPACK_INCLUDE)
      list(FILTER sources EXCLUDE REGEX "/dlpack_test.cpp$")
    endif()
    if(NOT sources)
      continue()
    endif()

    devsel_add_test_objects(${name}_tests_objects ${sources})
    if(cuda_sources AND DEVSEL_HAS_CUDA)
      devsel_cuda_sources(${name}_tests_objects ${cuda_sources})
    endif()
    if(name IN_LIST DEVSEL_OPTIMIZED_TESTS)
      # First, since the linker keeps the first copy of each template.
      target_compile_options(${name}_tests_objects PRIVATE -O2)
      list(PREPEND archives ${name}_tests_objects)
    else()
      list(APPEND archives ${name}_tests_objects)
    endif()
  endforeach()
  set(${result} ${archives} PARENT_SCOPE)
endfunction()

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
list(FILTER support_sources EXCLUDE REGEX "/main.cpp$")
devsel_add_test_objects(test_support ${support_sources})

devsel_add_test_folders(host_archives cpu+kernels+core)
devsel_add_test_folders(device_archives ops tensor+runtime+io+bench nn+optim+data+cluster)
devsel_link_program(host_tests devsel::devsel ${host_archives} test_support)
devsel_link_program(device_tests devsel::devsel ${device_archives} test_support)

catch_discover_tests(host_tests TEST_PREFIX "host: " PROPERTIES LABELS cpu)
catch_discover_tests(device_tests TEST_PREFIX "cpu: " TEST_SPEC "~[cuda]" PROPERTIES LABELS cpu)
include(isa_tests.cmake)
add_test(NAME layering COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/layering.cmake)

if(DEVSEL_BUILD_EXAMPLES)
  devsel_add_test_folders(training_archives training)
endif()
if(training_archives)
  target_include_directories(${training_archives} PRIVATE ${PROJECT_SOURCE_DIR}/examples)
  devsel_link_program(training_tests devsel::devsel test_support ${training_archives})
  catch_discover_tests(training_tests TEST_PREFIX "cpu: " PROPERTIES LABELS cpu)
endif()

include(header_check.cmake)
include(api/api.cmake)

if(DEVSEL_DLPACK_INCLUDE)
  add_subdirectory(interop EXCLUDE_FROM_ALL)
endif()

option(DEVSEL_BUILD_FUZZERS "Build the libFuzzer targets, which need Clang" OFF)
if(DEVSEL_BUILD_FUZZERS)
  add_subdirectory(fuzz)
endif()

if(DEVSEL_HAS_CUDA)
  add_subdirectory(simulator)
  include(cuda_tests.cmake)
else()
  add_test(NAME "gpu: built without CUDA" COMMAND false)
  set_tests_properties("gpu: built without CUDA" PROPERTIES LABELS gpu SKIP_RETURN_CODE 1)
endif()

if(MPI_FOUND AND DEVSEL_BUILD_EXAMPLES)
  include(mpi_tests.cmake)
endif()

include(stress/stress.cmake)
include(bundle/bundle.cmake)
