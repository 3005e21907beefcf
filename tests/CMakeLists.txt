# CONTRIBUTING.md says what each program tests. Every test is labelled with its folder, which is how
# ./dev check picks those that a change affects.

find_package(Catch2 REQUIRED)
include(Catch)

set(DEVSEL_TEST_FILTER "" CACHE STRING "Build only the test files that match this expression")
set(DEVSEL_TEST_OPTIONS "" CACHE STRING "Compiler options for the tests that hold no kernel")

# By its header, since conda-forge's DLPack 1.3 tells find_package that it is 0.6.
find_path(DEVSEL_DLPACK_INCLUDE dlpack/dlpack.h
  PATHS ${PROJECT_SOURCE_DIR}/build/dlpack/include NO_DEFAULT_PATH
  DOC "The folder with dlpack/dlpack.h, of version 1.x")
if(NOT DEVSEL_DLPACK_INCLUDE)
  message(STATUS "devsel: the DLPack tests are left out, as DEVSEL_DLPACK_INCLUDE is not set")
endif()

include(support/functions.cmake)
add_subdirectory(support)
if(DEVSEL_HAS_CUDA)
  find_path(DEVSEL_CUDNN_INCLUDE_DIR cudnn_cnn.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
  find_library(DEVSEL_CUDNN_LIBRARY libcudnn_cnn.so.9 HINTS ${CUDAToolkit_LIBRARY_DIR})
  if(NOT DEVSEL_CUDNN_INCLUDE_DIR OR NOT DEVSEL_CUDNN_LIBRARY)
    message(STATUS "devsel: the tests of cuDNN are left out, as cuDNN 9 was not found")
  endif()
  add_subdirectory(simulator)
endif()

include(library_tests.cmake)
include(checks/isa_tests.cmake)
include(checks/header_check.cmake)
foreach(check layering affected)
  add_test(NAME ${check} COMMAND python3 -B ${devsel_test_dir}/checks/${check}_test.py)
  set_tests_properties(${check} PROPERTIES LABELS headers)
endforeach()

set(folders stress optional_libraries)
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  list(APPEND folders api builds)
endif()
if(DEVSEL_HAS_CUDA)
  include(checks/cuda_tests.cmake)
  list(APPEND folders scenarios linking real_libraries)
else()
  add_test(NAME "gpu: built without CUDA" COMMAND false)
  set_tests_properties("gpu: built without CUDA" PROPERTIES LABELS gpu SKIP_RETURN_CODE 1)
endif()
if(DEVSEL_DLPACK_INCLUDE)
  add_subdirectory(interop EXCLUDE_FROM_ALL)
endif()
add_subdirectory(opinfo EXCLUDE_FROM_ALL)
if(DEVSEL_BUILD_EXAMPLES)
  list(APPEND folders training distributed bundle exported debugger)
endif()

foreach(folder IN LISTS folders)
  add_subdirectory(${folder})
  set_property(DIRECTORY ${folder} PROPERTY LABELS tests/${folder})
endforeach()

option(DEVSEL_BUILD_FUZZERS "Build the libFuzzer targets, which need Clang" OFF)
if(DEVSEL_BUILD_FUZZERS)
  add_subdirectory(fuzz)
endif()
