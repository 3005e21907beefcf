# The translation units of the compiled library and of the CUDA backend. They follow from the folders
# of include/devsel, so a new op family needs no line in any CMake file.

# Writes a source file that includes the given headers, and appends its path to the list `units`.
function(devsel_write_unit name)
  list(TRANSFORM ARGN REPLACE "(.+)" "#include <devsel/\\1>\n" OUTPUT_VARIABLE lines)
  list(JOIN lines "" text)
  set(path ${CMAKE_CURRENT_BINARY_DIR}/devsel_units/${name})
  file(CONFIGURE OUTPUT ${path} CONTENT "${text}" @ONLY)
  set(units ${units} ${path} PARENT_SCOPE)
endfunction()

# A header's unit is named for its top folder. Each op family and file format has a unit to itself.
function(devsel_unit_name header result)
  string(REGEX MATCH "^(ops|io)/[^/]+|^graph/aten|^[^/]+" folder ${header})
  string(REPLACE "/" "_" name ${folder})
  set(${result} ${name} PARENT_SCOPE)
endfunction()

# Each unit parses the shared headers again, which is much of the time of a build from scratch.
option(DEVSEL_FEW_UNITS "Build sooner from scratch, for larger programs and slower rebuilds" OFF)
mark_as_advanced(DEVSEL_FEW_UNITS)

# Replaces the caller's `names` with `count` runs of them.
macro(devsel_merge_units count)
  list(LENGTH names total)
  set(position 0)
  set(parts)
  foreach(name IN LISTS names)
    math(EXPR part "${position} * ${count} / ${total}")
    math(EXPR position "${position} + 1")
    list(APPEND parts part_${part})
    list(APPEND headers_of_part_${part} ${headers_of_${name}})
  endforeach()
  list(REMOVE_DUPLICATES parts)
  set(names ${parts})
endmacro()

# Sets `result` to units that hold, between them, the headers that match `pattern`.
function(devsel_write_units pattern extension result)
  set(root ${devsel_include_dir}/devsel)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${root} ${root}/${pattern})

  set(names)
  foreach(header IN LISTS headers)
    devsel_unit_name(${header} name)
    list(APPEND names ${name})
    list(APPEND headers_of_${name} ${header})
  endforeach()
  list(REMOVE_DUPLICATES names)

  if(DEVSEL_FEW_UNITS)
    devsel_merge_units(4)
  endif()

  set(units)
  foreach(name IN LISTS names)
    devsel_write_unit(${name}.${extension} ${headers_of_${name}})
  endforeach()
  set(${result} ${units} PARENT_SCOPE)
endfunction()
