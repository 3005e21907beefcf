# What devsel's own examples, benchmarks and tests are built with. None of it reaches a consumer.

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_library(devsel_warnings INTERFACE)
target_compile_options(devsel_warnings INTERFACE -Wall -Wextra -Wconversion -Werror)

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(NOT MPI_FOUND)
  message(STATUS "devsel: MPI was not found, so what uses distributed.hpp will not be built")
endif()

# The simulator cannot read compressed PTX.
option(DEVSEL_COMPRESS_KERNELS "Make smaller programs, which the simulator cannot run" OFF)

if(DEVSEL_HAS_CUDA)
  set_property(GLOBAL APPEND PROPERTY DEVSEL_NVCC
    $<IF:$<BOOL:${DEVSEL_COMPRESS_KERNELS}>,-Xfatbin=-compress-all,--no-compress>
    -Werror=all-warnings -Wno-deprecated-gpu-targets -Xcompiler=-Wall,-Wextra,-Wconversion)

  # For tests/local_memory.cmake, which then has nothing to compile.
  get_property(nvcc GLOBAL PROPERTY DEVSEL_NVCC)
  set_property(GLOBAL PROPERTY DEVSEL_NVCC ${CMAKE_CURRENT_LIST_DIR}/keep_ptxas_report.sh ${nvcc})
endif()

# devsel_add_program(name source...) builds bin/<name>. With the tests and CUDA, the same objects
# are also linked against the simulator, as bin/simulated/<name>.
function(devsel_add_program name)
  set(host_sources ${ARGN})
  set(cuda_sources ${ARGN})
  list(FILTER host_sources EXCLUDE REGEX "\\.cu$")
  list(FILTER cuda_sources INCLUDE REGEX "\\.cu$")

  add_library(${name}_objects STATIC ${host_sources})
  target_link_libraries(${name}_objects PUBLIC devsel_core PRIVATE devsel_warnings)
  if(cuda_sources)
    devsel_cuda_sources(${name}_objects ${cuda_sources})
  endif()

  devsel_link_program(${name} devsel::devsel ${name}_objects)
  if(DEVSEL_HAS_CUDA AND DEVSEL_BUILD_TESTS)
    devsel_link_simulated_program(${name} ${name}_objects)
  endif()
endfunction()

# An executable made of whole archives, whose tests register themselves and so must not be dropped.
function(devsel_link_program target runtime)
  set(no_source ${PROJECT_BINARY_DIR}/no_source.cpp)
  file(CONFIGURE OUTPUT ${no_source} CONTENT "")
  add_executable(${target} ${no_source})
  list(JOIN ARGN "," archives)
  target_link_libraries(${target} PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,${archives}>" ${runtime})
endfunction()

function(devsel_link_simulated_program name)
  if(NOT TARGET devsel_on_simulator)
    add_library(devsel_on_simulator INTERFACE)
    target_link_libraries(devsel_on_simulator INTERFACE devsel_core devsel_cuda devsel_sim_cudart)
  endif()
  devsel_link_program(${name}_simulated devsel_on_simulator ${ARGN})
  add_dependencies(${name}_simulated devsel_simulator)
  set_target_properties(${name}_simulated PROPERTIES
    OUTPUT_NAME ${name}
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin/simulated)
endfunction()
