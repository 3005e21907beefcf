# The target header_check compiles each header alone, with warnings as errors.

set(include_root ${PROJECT_SOURCE_DIR}/include)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${include_root} ${include_root}/*)

add_library(header_check STATIC EXCLUDE_FROM_ALL)
target_link_libraries(header_check PRIVATE devsel_core devsel_warnings)
target_compile_options(header_check PRIVATE -O0)

foreach(header IN LISTS headers)
  string(MAKE_C_IDENTIFIER ${header} name)
  set(unit ${CMAKE_CURRENT_BINARY_DIR}/header_check/${name})
  if(header MATCHES "\\.hpp$")
    file(CONFIGURE OUTPUT ${unit}.cpp CONTENT "#include <${header}>\n")
    target_sources(header_check PRIVATE ${unit}.cpp)
  elseif(DEVSEL_HAS_CUDA)
    file(CONFIGURE OUTPUT ${unit}.cu CONTENT "#include <${header}>\n")
    devsel_cuda_sources(header_check ${unit}.cu)
  endif()
endforeach()
