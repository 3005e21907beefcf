cmake_minimum_required(VERSION 3.25)

file(STRINGS include/devsel/version.hpp devsel_version REGEX "^#define DEVSEL_VERSION_[A-Z]+ [0-9]+$")
list(TRANSFORM devsel_version REPLACE "^.* " "")
list(JOIN devsel_version "." devsel_version)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/devsel/version.hpp)

project(devsel VERSION ${devsel_version} LANGUAGES CXX
  DESCRIPTION "torch.device's way of working, as a header-only C++20 library")

option(DEVSEL_BUILD_EXAMPLES "Build the examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(DEVSEL_BUILD_TESTS "Build the tests" OFF)
option(DEVSEL_INSTALL "Let cmake --install install devsel" ${PROJECT_IS_TOP_LEVEL})

if(NOT TARGET fmt::fmt)
  find_package(fmt REQUIRED)
endif()
find_package(Threads REQUIRED)

set(devsel_include_dir ${PROJECT_SOURCE_DIR}/include)
include(cmake/Targets.cmake)

# Before the backend, which is compiled with the flags that this adds.
if(DEVSEL_BUILD_EXAMPLES OR DEVSEL_BUILD_TESTS)
  include(cmake/Development.cmake)
  enable_testing()
endif()

if(DEVSEL_HAS_CUDA)
  devsel_add_cuda_backend()
endif()

if(DEVSEL_INSTALL)
  include(cmake/Install.cmake)
endif()

if(DEVSEL_BUILD_EXAMPLES)
  add_subdirectory(examples)
  add_subdirectory(benchmarks)
endif()

if(DEVSEL_BUILD_TESTS)
  add_subdirectory(tests)
endif()
