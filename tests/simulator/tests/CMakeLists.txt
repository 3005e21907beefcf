# The simulator's own tests.

cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH simulator_dir)

# Compiles device/<name>.cu to PTX inside an object file, and wraps that in a library. The project
# does not enable the CUDA language, so nvcc is called directly.
function(devsel_add_device_code name architecture)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/device/${name}.cu)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
  add_custom_command(OUTPUT ${object}
    COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++20
      -arch=${architecture} --no-compress -Xcompiler=-fPIC -I${simulator_dir}
      -c ${source} -o ${object}
    DEPENDS ${source} device/${name}.hpp
    COMMENT "Compiling the simulator's test kernels in ${name}.cu"
    VERBATIM)

  add_library(devsel_sim_${name} STATIC ${object})
  set_target_properties(devsel_sim_${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_include_directories(devsel_sim_${name} INTERFACE ${simulator_dir})
  target_link_libraries(devsel_sim_${name} INTERFACE devsel_sim_cudart)
endfunction()

# The library's own tests cover the oldest target. These newer ones bring more instructions.
devsel_add_device_code(algorithms compute_90)
devsel_add_device_code(formulas compute_90)
devsel_add_device_code(kernels compute_80)

add_executable(devsel_sim_scenario
  scenarios/handmade.cpp scenarios/main.cpp scenarios/planted_bugs.cpp scenarios/process.cpp)
target_link_libraries(devsel_sim_scenario PRIVATE
  devsel_sim_kernels devsel_warnings ${CMAKE_DL_LIBS})

add_library(devsel_sim_bypass OBJECT scenarios/bypass.cpp)
target_include_directories(devsel_sim_bypass SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
foreach(way static rpath import)
  add_executable(devsel_sim_bypass_${way} $<TARGET_OBJECTS:devsel_sim_bypass>)
  list(APPEND bypassing_programs devsel_sim_bypass_${way})
endforeach()
target_link_libraries(devsel_sim_bypass_static PRIVATE CUDA::cudart_static)
target_link_libraries(devsel_sim_bypass_rpath PRIVATE CUDA::cudart -Wl,--disable-new-dtags)
target_link_libraries(devsel_sim_bypass_import PRIVATE CUDA::cudart -Wl,--enable-new-dtags)

set_target_properties(devsel_sim_scenario ${bypassing_programs} PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY $<1:${CMAKE_CURRENT_BINARY_DIR}>)

add_executable(devsel_sim_tests
  arithmetic_test.cpp copy_test.cpp device_test.cpp kernel_test.cpp library_test.cpp
  process_test.cpp stream_test.cpp)
add_dependencies(devsel_sim_tests devsel_sim_scenario ${bypassing_programs})
target_link_libraries(devsel_sim_tests PRIVATE
  devsel_sim_algorithms devsel_sim_formulas devsel_sim_kernels devsel_sim_cublas devsel_sim_nvml
  devsel_test_main devsel_warnings Threads::Threads)

# The tests spend their time inside the simulator, so optimising them would only slow the build.
target_compile_options(devsel_sim_tests PRIVATE -O0)
target_compile_options(devsel_sim_scenario PRIVATE -O0)
set_target_properties(devsel_sim_tests devsel_sim_scenario PROPERTIES UNITY_BUILD ON)

set(paths
  DEVSEL_SIM_LIBRARIES="${PROJECT_BINARY_DIR}/simulator"
  DEVSEL_SIM_PROGRAMS="${CMAKE_CURRENT_BINARY_DIR}"
  DEVSEL_SIM_RUN="${simulator_dir}/run")
target_compile_definitions(devsel_sim_tests PRIVATE ${paths})

# These tests choose their own devices, and their kernels are no part of the library's coverage.
add_test(NAME simulator
  COMMAND ${CMAKE_COMMAND} -E env --unset=CUDA_VISIBLE_DEVICES --unset=DEVSEL_SIM_COVERAGE_DIR
    ${simulator_dir}/run ${PROJECT_BINARY_DIR}/simulator $<TARGET_FILE:devsel_sim_tests>)
set_tests_properties(simulator PROPERTIES LABELS simulator)
