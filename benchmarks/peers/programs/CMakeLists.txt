# A project of a user's own, which measure.py builds. It is no part of devsel's build.

cmake_minimum_required(VERSION 3.25)
project(programs LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)

add_subdirectory(../../.. devsel)

add_library(libtorch INTERFACE)
target_include_directories(libtorch SYSTEM INTERFACE
  ${LIBTORCH}/include ${LIBTORCH}/include/torch/csrc/api/include)
target_link_directories(libtorch INTERFACE ${LIBTORCH}/lib)
target_link_libraries(libtorch INTERFACE torch_cpu c10)

function(add_program name source library)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${library})
endfunction()

add_program(first_devsel first_devsel.cpp devsel::devsel)
add_program(first_libtorch first_libtorch.cpp libtorch)

add_program(mlp_header_only mlp_devsel.cpp devsel::devsel)
add_program(mlp_compiled mlp_devsel.cpp devsel::compiled)
add_program(mlp_libtorch mlp_libtorch.cpp libtorch)
add_program(mlp_libtorch_precompiled mlp_libtorch.cpp libtorch)
target_precompile_headers(mlp_libtorch_precompiled PRIVATE <torch/torch.h>)
