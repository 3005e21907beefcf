# The target header_check compiles each header alone. An -inl file is left to the
# compiled library, where its unit has no other folder's definitions to lean on.

set(include_root ${PROJECT_SOURCE_DIR}/include)
set(unit_folder ${CMAKE_CURRENT_BINARY_DIR}/header_check)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${include_root} ${include_root}/*.hpp)
list(FILTER headers EXCLUDE REGEX "(-inl|_begin|_end)\\.hpp$")
if(WIN32)
  list(FILTER headers EXCLUDE REGEX /posix/)
else()
  list(FILTER headers EXCLUDE REGEX /windows/)
endif()
file(GLOB_RECURSE cuda_headers CONFIGURE_DEPENDS RELATIVE ${include_root} ${include_root}/*.cuh)

add_library(header_check_flags INTERFACE)
target_link_libraries(header_check_flags INTERFACE devsel_core devsel_warnings)
target_compile_options(header_check_flags INTERFACE -O0)
target_compile_definitions(header_check_flags INTERFACE DEVSEL_COMPILED)
if(DEVSEL_DLPACK_INCLUDE)
  target_include_directories(header_check_flags SYSTEM INTERFACE ${DEVSEL_DLPACK_INCLUDE})
else()
  list(FILTER headers EXCLUDE REGEX dlpack)
endif()
if(MPI_FOUND)
  target_link_libraries(header_check_flags INTERFACE MPI::MPI_CXX)
else()
  list(FILTER headers EXCLUDE REGEX "^devsel/distributed")
endif()

foreach(library IN LISTS devsel_optional_libraries)
  if(TARGET devsel::${library})
    target_link_libraries(header_check_flags INTERFACE devsel::${library})
  else()
    string(REPLACE xgboost "xgboost|trees" parts ${library})
    list(FILTER headers EXCLUDE REGEX "/(${parts})[./]")
  endif()
endforeach()

function(devsel_write_header_unit header extension result)
  string(MAKE_C_IDENTIFIER ${header} name)
  file(CONFIGURE OUTPUT ${unit_folder}/${name}.${extension} CONTENT "#include <${header}>\n")
  set(${result} ${unit_folder}/${name}.${extension} PARENT_SCOPE)
endfunction()

# Sets `result` to those of the headers that include `base`, directly or through one another.
function(devsel_headers_above base result)
  set(above)
  set(newest ${base})
  while(newest)
    list(JOIN newest "|" pattern)
    set(newest)
    foreach(header IN LISTS ARGN)
      if(NOT header IN_LIST above)
        file(STRINGS ${include_root}/${header} lines REGEX "^#include <(${pattern})>")
        if(lines)
          list(APPEND newest ${header})
        endif()
      endif()
    endforeach()
    list(APPEND above ${newest})
  endwhile()
  set(${result} ${above} PARENT_SCOPE)
endfunction()

function(devsel_check_headers target)
  add_library(${target} OBJECT EXCLUDE_FROM_ALL)
  target_link_libraries(${target} PRIVATE header_check_flags)
  foreach(header IN LISTS ARGN)
    devsel_write_header_unit(${header} cpp unit)
    target_sources(${target} PRIVATE ${unit})
  endforeach()
  add_dependencies(header_check ${target})
endfunction()

set(cuda_outputs)
if(DEVSEL_HAS_CUDA)
  get_property(nvcc GLOBAL PROPERTY DEVSEL_NVCC)
  list(FILTER nvcc INCLUDE REGEX "^-(ccbin|std|D|Werror)")
  set(includes "$<FILTER:$<TARGET_PROPERTY:devsel_core,INTERFACE_INCLUDE_DIRECTORIES>,EXCLUDE,^/usr/include$>")

  # Only parsed: the backend's own units generate their code.
  foreach(header IN LISTS cuda_headers)
    devsel_write_header_unit(${header} cu unit)
    add_custom_command(OUTPUT ${unit}.ptx
      COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} ${nvcc} "-I$<JOIN:${includes},;-I>"
        -ptx -fdevice-syntax-only -MD -MF ${unit}.d ${unit} -o ${unit}.ptx
      DEPENDS ${unit}
      DEPFILE ${unit}.d
      COMMENT "Checking ${header}"
      COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND cuda_outputs ${unit}.ptx)
  endforeach()
endif()
add_custom_target(header_check DEPENDS ${cuda_outputs})

# A header that includes one of these anyway gets it precompiled, which hides no missing include.
foreach(base tensor/tensor core/error)
  devsel_headers_above(devsel/${base}.hpp above ${headers})
  string(MAKE_C_IDENTIFIER header_check_above_${base} target)
  devsel_check_headers(${target} ${above})
  target_precompile_headers(${target} PRIVATE <devsel/${base}.hpp>)
  list(REMOVE_ITEM headers ${above})
endforeach()
devsel_check_headers(header_check_rest ${headers})
