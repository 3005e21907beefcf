# What devsel's own examples, benchmarks and tests are built with. None of it reaches a consumer.

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_library(devsel_warnings INTERFACE)
if(MSVC)
  target_compile_options(devsel_warnings INTERFACE /W4 -Wconversion -D_CRT_SECURE_NO_WARNINGS)
else()
  target_compile_options(devsel_warnings INTERFACE -Wall -Wextra -Wconversion)
endif()
target_link_libraries(devsel_library PRIVATE devsel_warnings)

# In the library's units, and in their unity file, an -inl file's definitions are rightly not inline.
foreach(folder devsel_units CMakeFiles/devsel_library.dir)
  file(CONFIGURE OUTPUT ${folder}/.clang-tidy
    CONTENT "InheritParentConfig: true\nChecks: -misc-definitions-in-headers\n")
endforeach()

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
    -Wno-deprecated-gpu-targets -Xcompiler=-Wall,-Wextra,-Wconversion)
  if(CMAKE_COMPILE_WARNING_AS_ERROR)
    set_property(GLOBAL APPEND PROPERTY DEVSEL_NVCC -Werror=all-warnings)
  endif()

  # For tests/local_memory.cmake, which then has nothing to compile.
  get_property(nvcc GLOBAL PROPERTY DEVSEL_NVCC)
  set_property(GLOBAL PROPERTY DEVSEL_NVCC ${CMAKE_CURRENT_LIST_DIR}/keep_ptxas_report.sh ${nvcc})
endif()

set(devsel_no_source ${PROJECT_BINARY_DIR}/no_source.cpp)
file(CONFIGURE OUTPUT ${devsel_no_source} CONTENT "")

# Our programs share one precompiled header, where devsel::compiled would give each its own.
add_library(devsel_precompiled OBJECT EXCLUDE_FROM_ALL ${devsel_no_source})
target_link_libraries(devsel_precompiled PRIVATE devsel_library devsel_warnings)
target_precompile_headers(devsel_precompiled PRIVATE <devsel/device.hpp>)

# So that a program's arguments are UTF-8 on Windows too. MinGW takes a manifest only as a resource.
if(MSVC)
  set(devsel_utf8_manifest ${PROJECT_SOURCE_DIR}/examples/windows/utf8.manifest)
elseif(WIN32)
  enable_language(RC)
  set(devsel_utf8_manifest ${PROJECT_SOURCE_DIR}/examples/windows/utf8.rc)
endif()

# devsel_add_program(name source...) builds bin/<name>. With the tests and CUDA, the
# same objects are also linked against the simulator, as bin/simulated/<name>.
function(devsel_add_program name)
  set(host_sources ${ARGN})
  set(cuda_sources ${ARGN})
  list(FILTER host_sources EXCLUDE REGEX "\\.cu$")
  list(FILTER cuda_sources INCLUDE REGEX "\\.cu$")

  add_library(${name}_objects STATIC ${host_sources})
  target_link_libraries(${name}_objects PUBLIC devsel_core PRIVATE devsel_warnings)
  target_link_libraries(${name}_objects PUBLIC devsel_library)
  target_precompile_headers(${name}_objects REUSE_FROM devsel_precompiled)
  if(cuda_sources)
    devsel_cuda_sources(${name}_objects ${cuda_sources})
  endif()

  devsel_link_program(${name} ${name}_objects)
  if(WIN32)
    target_sources(${name} PRIVATE ${devsel_utf8_manifest})
  endif()
  if(DEVSEL_HAS_CUDA AND DEVSEL_BUILD_TESTS)
    devsel_link_simulated_program(${name} ${name}_objects)
  endif()
endfunction()

# An executable made of whole archives, whose tests register themselves and so must not be dropped.
function(devsel_link_archives target)
  add_executable(${target} ${devsel_no_source})
  list(JOIN ARGN "," archives)
  target_link_libraries(${target} PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,${archives}>")
endfunction()

function(devsel_link_program target)
  devsel_link_archives(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE devsel::devsel)
endfunction()

function(devsel_use_simulator target)
  set_target_properties(${target} PROPERTIES DEVSEL_CUDA_RUNTIME devsel_sim_cudart)
  add_dependencies(${target} devsel_simulator)
endfunction()

function(devsel_link_simulated_program name)
  devsel_link_archives(${name}_simulated ${ARGN})
  devsel_use_simulator(${name}_simulated)
  set_target_properties(${name}_simulated PROPERTIES
    OUTPUT_NAME ${name}
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin/simulated)
endfunction()
