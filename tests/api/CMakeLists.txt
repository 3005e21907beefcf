# Compiles the manual's code, a use of every public name, and common mistakes.

set(api_includes ${CUDAToolkit_INCLUDE_DIRS} ${MPI_CXX_INCLUDE_DIRS}
  $<TARGET_PROPERTY:devsel_core,INTERFACE_INCLUDE_DIRECTORIES>
  $<TARGET_PROPERTY:devsel_test_main,INTERFACE_INCLUDE_DIRECTORIES>)
set(api_definitions ${MPI_CXX_COMPILE_DEFINITIONS} HAS_CUDA=$<BOOL:${DEVSEL_HAS_CUDA}>
  HAS_DLPACK=$<BOOL:${DEVSEL_DLPACK_INCLUDE}> HAS_MPI=$<BOOL:${MPI_FOUND}>)

# clang-tidy looks for its settings above the unity file, which is in the build tree.
configure_file(.clang-tidy .clang-tidy COPYONLY)

# Linking it shows that the compiled library defines each name.
file(GLOB names CONFIGURE_DEPENDS names/*.cpp)
add_library(api_names MODULE ${names})
target_include_directories(api_names PRIVATE ${api_includes})
target_compile_definitions(api_names PRIVATE ${api_definitions})
target_compile_options(api_names PRIVATE -O0)
target_link_libraries(api_names PRIVATE devsel_library devsel::devsel $<TARGET_NAME_IF_EXISTS:MPI::MPI_CXX>)
set_target_properties(api_names PROPERTIES UNITY_BUILD ON)
target_link_options(api_names PRIVATE LINKER:--no-undefined)

set(manual_includes ${api_includes})
set(manual_definitions ${api_definitions})
foreach(library IN LISTS devsel_optional_libraries)
  if(TARGET devsel::${library})
    string(TOUPPER HAS_${library} macro)
    list(APPEND manual_definitions ${macro})
    list(APPEND manual_includes $<TARGET_PROPERTY:devsel::${library},INTERFACE_INCLUDE_DIRECTORIES>)
  endif()
endforeach()

add_test(NAME "api: the manual's code and every public name compile"
  COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/compile.py ${CMAKE_CURRENT_BINARY_DIR}/api.cpp
    ${CMAKE_CXX_COMPILER} -std=c++20
    "-I$<JOIN:${manual_includes},;-I>" "-D$<JOIN:${manual_definitions},;-D>"
  COMMAND_EXPAND_LISTS)

add_test(NAME "api: the compiler's first message for a common mistake says what to do"
  COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/mistakes.py ${CMAKE_CURRENT_BINARY_DIR}/mistakes.cpp
    ${CMAKE_CXX_COMPILER} -std=c++20 "-I$<JOIN:${api_includes},;-I>"
  COMMAND_EXPAND_LISTS)
