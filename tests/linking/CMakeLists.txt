# Programs that reach devsel only through two libraries, linked in the ways that tend to lose a
# backend or to double a singleton. Each library is part.cpp under another name.

function(devsel_add_part_objects target part mode)
  add_library(${target} OBJECT part.cpp)
  target_compile_definitions(${target} PRIVATE DEVSEL_PART=${part}_part)
  target_compile_options(${target} PRIVATE -O0 -ffunction-sections -fdata-sections)
  target_link_libraries(${target} PUBLIC devsel_core PRIVATE devsel_warnings)
  if(mode STREQUAL "compiled")
    target_link_libraries(${target} PUBLIC devsel_library)
  endif()
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

foreach(part first second)
  foreach(mode header_only compiled)
    devsel_add_part_objects(${part}_${mode} ${part} ${mode})
  endforeach()
endforeach()

# The linter need read part.cpp only once.
set_target_properties(second_header_only first_compiled second_compiled PROPERTIES
  EXPORT_COMPILE_COMMANDS OFF)

add_library(linking_main OBJECT main.cpp)
target_link_libraries(linking_main PRIVATE devsel_warnings)

function(devsel_link_parts kind first second)
  string(TOLOWER linked_${kind}_${first}_${second} program)
  add_executable(${program} $<TARGET_OBJECTS:linking_main>)
  devsel_use_simulator(${program})
  target_link_options(${program} PRIVATE LINKER:--as-needed LINKER:--gc-sections)

  foreach(objects first_${first} second_${second})
    add_library(${program}_${objects} ${kind})
    target_link_libraries(${program}_${objects} PRIVATE ${objects})
    devsel_use_simulator(${program}_${objects})
    target_link_libraries(${program} PRIVATE ${program}_${objects})
  endforeach()

  foreach(no_cache 0 1)
    devsel_add_simulated_test("${kind} libraries, ${first} and ${second}, DEVSEL_NO_CACHE=${no_cache}"
      ${program} ENV DEVSEL_NO_CACHE=${no_cache})
  endforeach()
endfunction()

foreach(kind STATIC SHARED)
  devsel_link_parts(${kind} header_only header_only)
  devsel_link_parts(${kind} header_only compiled)
  devsel_link_parts(${kind} compiled compiled)
endforeach()

devsel_add_part_objects(first_lto first header_only)
devsel_add_part_objects(second_lto second compiled)
devsel_link_parts(STATIC lto lto)
set_target_properties(first_lto second_lto linked_static_lto_lto linked_static_lto_lto_first_lto
  linked_static_lto_lto_second_lto PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON EXPORT_COMPILE_COMMANDS OFF)
