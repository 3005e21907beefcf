cmake_minimum_required(VERSION 3.25)
project(devsel VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "torch.device's way of working, as a header-only C++20 library")

set(DEVSEL_CUDA AUTO CACHE STRING "Build the CUDA backend: AUTO (if nvcc is found), ON or OFF")
set_property(CACHE DEVSEL_CUDA PROPERTY STRINGS AUTO ON OFF)
option(DEVSEL_BUILD_EXAMPLES "Build the examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(DEVSEL_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

if(NOT TARGET fmt::fmt)
  find_package(fmt REQUIRED)
endif()
find_package(Threads REQUIRED)
find_package(ZLIB QUIET)
option(DEVSEL_WITH_ZLIB "Read gzip files" ${ZLIB_FOUND})

# All of devsel but a CUDA runtime, which the tests replace with their simulator.
add_library(devsel_core INTERFACE)
target_compile_features(devsel_core INTERFACE cxx_std_20)
target_include_directories(devsel_core INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(devsel_core INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:FMT_USE_CONSTEXPR=1>)
target_link_libraries(devsel_core INTERFACE fmt::fmt Threads::Threads)
if(DEVSEL_WITH_ZLIB)
  target_compile_definitions(devsel_core INTERFACE DEVSEL_WITH_ZLIB)
  target_link_libraries(devsel_core INTERFACE ZLIB::ZLIB)
endif()

add_library(devsel INTERFACE)
add_library(devsel::devsel ALIAS devsel)
target_link_libraries(devsel INTERFACE devsel_core)

include(cmake/Cuda.cmake)
devsel_find_cuda(DEVSEL_HAS_CUDA)

if(DEVSEL_BUILD_EXAMPLES OR DEVSEL_BUILD_TESTS)
  include(cmake/Development.cmake)
  enable_testing()
endif()

if(DEVSEL_HAS_CUDA)
  file(GLOB backend_units CONFIGURE_DEPENDS cmake/backend/*.cu)
  add_library(devsel_cuda STATIC)
  target_include_directories(devsel_cuda PRIVATE ${PROJECT_SOURCE_DIR}/include)
  devsel_cuda_sources(devsel_cuda ${backend_units})

  target_compile_definitions(devsel_core INTERFACE DEVSEL_WITH_CUDA)
  target_link_libraries(devsel_core INTERFACE devsel_cuda ${CMAKE_DL_LIBS})
  # Static, so that a program starts where CUDA is absent. It must follow the backend's archive.
  target_link_libraries(devsel INTERFACE devsel_cuda CUDA::cudart_static)
  # So that cuBLAS is found where the toolkit is not on the loader's path.
  target_link_options(devsel INTERFACE $<HOST_LINK:LINKER:-rpath,${CUDAToolkit_LIBRARY_DIR}>)
endif()

if(DEVSEL_BUILD_EXAMPLES)
  add_subdirectory(examples)
  add_subdirectory(benchmarks)
endif()

if(DEVSEL_BUILD_TESTS)
  add_subdirectory(tests)
endif()
