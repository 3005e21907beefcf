# Comparisons with other libraries. Each is built only where its peer is installed.

find_package(OpenBLAS CONFIG QUIET)
if(NOT OpenBLAS_FOUND)
  message(STATUS "devsel: OpenBLAS was not found, so peer_gemm_openblas will not be built")
  return()
endif()

add_executable(peer_gemm_openblas gemm_openblas.cpp)
target_link_libraries(peer_gemm_openblas PRIVATE devsel::devsel devsel_warnings)

# OpenBLAS's own CMake build exports a target; its Makefile, which distributions use, only variables.
if(TARGET OpenBLAS::OpenBLAS)
  target_link_libraries(peer_gemm_openblas PRIVATE OpenBLAS::OpenBLAS)
else()
  target_include_directories(peer_gemm_openblas SYSTEM PRIVATE ${OpenBLAS_INCLUDE_DIRS})
  target_link_libraries(peer_gemm_openblas PRIVATE ${OpenBLAS_LIBRARIES})
endif()
