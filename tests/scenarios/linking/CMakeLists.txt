# Programs that reach devsel only through libraries, linked in the ways that tend to lose a backend
# or to double a singleton. Each of the two libraries is part.cpp under another name.

foreach(kind STATIC SHARED)
  string(TOLOWER linked_${kind} program)
  add_executable(${program} main.cpp)
  target_link_libraries(${program} PRIVATE devsel_warnings)
  target_link_options(${program} PRIVATE LINKER:--as-needed LINKER:--gc-sections)

  foreach(part first second)
    set(library ${program}_${part})
    add_library(${library} ${kind} part.cpp)
    target_compile_definitions(${library} PRIVATE DEVSEL_PART=${part}_part)
    target_compile_options(${library} PRIVATE -ffunction-sections -fdata-sections)
    target_link_libraries(${library} PRIVATE devsel_on_simulator devsel_warnings)
    set_target_properties(${library} PROPERTIES
      CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
    target_link_libraries(${program} PRIVATE ${library})
  endforeach()
endforeach()

set_target_properties(linked_static linked_static_first linked_static_second PROPERTIES
  INTERPROCEDURAL_OPTIMIZATION ON)

foreach(cache 0 1)
  devsel_add_simulated_test("archives with link-time optimisation, DEVSEL_NO_CACHE=${cache}"
    linked_static ENV DEVSEL_NO_CACHE=${cache})
  devsel_add_simulated_test("shared libraries with hidden symbols, DEVSEL_NO_CACHE=${cache}"
    linked_shared ENV DEVSEL_NO_CACHE=${cache})
endforeach()
