# Compiles the manual's code, a use of every public name, and common mistakes. It builds nothing.

set(api_includes ${CUDAToolkit_INCLUDE_DIRS} ${MPI_CXX_INCLUDE_DIRS}
  $<TARGET_PROPERTY:devsel_core,INTERFACE_INCLUDE_DIRECTORIES>
  $<TARGET_PROPERTY:devsel_test_main,INTERFACE_INCLUDE_DIRECTORIES>)
set(api_definitions ${MPI_CXX_COMPILE_DEFINITIONS} HAS_CUDA=$<BOOL:${DEVSEL_HAS_CUDA}>
  HAS_DLPACK=$<BOOL:${DEVSEL_DLPACK_INCLUDE}> HAS_MPI=$<BOOL:${MPI_FOUND}>)

add_test(NAME "api: the manual's code and every public name compile"
  COMMAND python3 ${CMAKE_CURRENT_LIST_DIR}/compile.py ${CMAKE_CURRENT_BINARY_DIR}/api.cpp
    ${CMAKE_CXX_COMPILER} -std=c++20
    "-I$<JOIN:${api_includes},;-I>" "-D$<JOIN:${api_definitions},;-D>"
  COMMAND_EXPAND_LISTS)

add_test(NAME "api: the compiler's first message for a common mistake says what to do"
  COMMAND python3 ${CMAKE_CURRENT_LIST_DIR}/mistakes.py ${CMAKE_CURRENT_BINARY_DIR}/mistakes.cpp
    ${CMAKE_CXX_COMPILER} -std=c++20 "-I$<JOIN:${api_includes},;-I>"
  COMMAND_EXPAND_LISTS)
