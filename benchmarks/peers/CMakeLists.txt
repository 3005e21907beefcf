# Comparisons with other libraries, which `./dev peers` builds and runs.

set(DEVSEL_PEERS "" CACHE PATH "A prefix that holds libtorch")

find_package(OpenBLAS CONFIG QUIET)
find_library(DEVSEL_DNNL dnnl)
if(NOT OpenBLAS_FOUND OR NOT DEVSEL_DNNL)
  message(STATUS "devsel: the comparisons with other libraries need OpenBLAS and oneDNN")
  return()
endif()

add_executable(peers main.cpp products.cpp elementwise.cpp training.cpp models.cpp layers.cpp
  clustering.cpp generation.cpp exported.cpp frozen.cpp)
target_include_directories(peers PRIVATE ${PROJECT_SOURCE_DIR}/examples)
target_compile_definitions(peers PRIVATE
  DEVSEL_LIBTORCH_WORKER="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/libtorch_worker"
  DEVSEL_EXPORT_MODELS="${CMAKE_CURRENT_SOURCE_DIR}/export_models.py"
  DEVSEL_EXPORT_FOR_ENGINES="${CMAKE_CURRENT_SOURCE_DIR}/export_for_engines.py"
  DEVSEL_ENGINE_WORKER="${CMAKE_CURRENT_SOURCE_DIR}/engine_worker.py"
  DEVSEL_ENGINE_MODELS="${PROJECT_BINARY_DIR}/engine_models"
  DEVSEL_LLAMA_WORKER="${CMAKE_CURRENT_SOURCE_DIR}/llama_worker.py"
  DEVSEL_SKLEARN_WORKER="${CMAKE_CURRENT_SOURCE_DIR}/sklearn_worker.py"
  DEVSEL_PYTORCH_WORKER="${CMAKE_CURRENT_SOURCE_DIR}/pytorch_worker.py")

# oneDNN takes its thread count from OpenMP.
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(ZLIB REQUIRED)
target_link_libraries(peers PRIVATE
  devsel_library devsel::devsel devsel_warnings ${DEVSEL_DNNL} OpenMP::OpenMP_CXX ZLIB::ZLIB)

# OpenBLAS's own CMake build exports a target; its Makefile, which distributions use, only variables.
if(TARGET OpenBLAS::OpenBLAS)
  target_link_libraries(peers PRIVATE OpenBLAS::OpenBLAS)
else()
  target_include_directories(peers SYSTEM PRIVATE ${OpenBLAS_INCLUDE_DIRS})
  target_link_libraries(peers PRIVATE ${OpenBLAS_LIBRARIES})
endif()

add_executable(first_result first_result.cpp)
target_link_libraries(first_result PRIVATE devsel_library devsel::devsel devsel_warnings)
add_dependencies(peers first_result)

# libtorch brings its own BLAS and OpenMP, so it gets a process of its own.
if(DEVSEL_PEERS)
  add_executable(libtorch_worker libtorch_worker.cpp)
  target_compile_features(libtorch_worker PRIVATE cxx_std_20)
  target_include_directories(libtorch_worker SYSTEM PRIVATE
    ${DEVSEL_PEERS}/include ${DEVSEL_PEERS}/include/torch/csrc/api/include)
  target_link_directories(libtorch_worker PRIVATE ${DEVSEL_PEERS}/lib)
  target_link_libraries(libtorch_worker PRIVATE devsel_warnings torch_cpu c10 z)
  add_dependencies(peers libtorch_worker)
endif()
