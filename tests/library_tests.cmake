# The tests whose folders mirror include/devsel. A new folder of that kind needs no line here.
#
#   host_tests     core, platform, and each folder named cpu: what has no device
#   device_tests   the rest, with one body for every device, which DEVSEL_TEST_DEVICE names

file(GLOB_RECURSE mirrored CONFIGURE_DEPENDS RELATIVE ${devsel_test_dir} *_test.cpp)
file(GLOB layers CONFIGURE_DEPENDS RELATIVE ${devsel_include_dir}/devsel ${devsel_include_dir}/devsel/*)
list(REMOVE_ITEM layers distributed)
list(JOIN layers "|" layers)
list(FILTER mirrored INCLUDE REGEX "^(${layers})/")
list(TRANSFORM mirrored REPLACE "/[^/]+$" "")
list(REMOVE_DUPLICATES mirrored)

set(coverage ${CMAKE_CURRENT_BINARY_DIR}/kernel_coverage)
file(MAKE_DIRECTORY ${coverage})

# Sets `result` to Catch2's arguments for the tests in `folder` that also match `tags`.
function(devsel_select_tests result folder tags)
  devsel_find_test_files(files ${folder})
  list(TRANSFORM files REPLACE "^.*/(.+)\\.cpp$" "[#\\1]~[.]${tags}")
  list(JOIN files "," files)
  set(${result} --filenames-as-tags ${files} PARENT_SCOPE)
endfunction()

# cuda:1 is not the current GPU, which exposes a call that forgets to switch. With no cache, the
# simulator sees each tensor's true bounds.
function(devsel_simulate_folder folder)
  devsel_select_tests(all ${folder} "")
  set(program device_tests_simulated LABELS tests/${folder})
  devsel_add_simulated_test("${folder} on cuda:1" ${program} ARGS ${all}
    ENV DEVSEL_TEST_DEVICE=cuda:1 DEVSEL_SIM_COVERAGE_DIR=${coverage})
  set_tests_properties("simulator: ${folder} on cuda:1" PROPERTIES
    FIXTURES_REQUIRED no_launches FIXTURES_SETUP launches)
  devsel_add_simulated_test("${folder} on cuda:0 with no cache" ${program} ARGS ${all}
    ENV DEVSEL_TEST_DEVICE=cuda:0 DEVSEL_NO_CACHE=1)

  file(GLOB tables CONFIGURE_DEPENDS ${folder}/*reference.txt)
  if(tables)
    devsel_select_tests(tables ${folder} [table])
    devsel_add_simulated_test("${folder} one lane at a time" ${program} slow ARGS ${tables}
      ENV DEVSEL_TEST_DEVICE=cuda:0 DEVSEL_SIM_ONE_LANE=1)
  endif()
endfunction()

foreach(folder IN LISTS mirrored)
  devsel_find_test_files(files ${folder})
  if(NOT files)
    continue()
  elseif(folder MATCHES "^(core|platform)$|/cpu$")
    set(kind host)
  else()
    set(kind device)
  endif()

  # One unit for each program is quickest from scratch, and one for each folder after an edit.
  if(CMAKE_UNITY_BUILD OR DEVSEL_FEW_UNITS)
    list(APPEND ${kind}_files ${files})
  else()
    devsel_add_test_folder(archive ${folder})
    list(APPEND ${kind}_archives ${archive})
  endif()

  devsel_select_tests(tests ${folder} ~[cuda])
  add_test(NAME "cpu: ${folder}" COMMAND ${kind}_tests ${tests})
  set_tests_properties("cpu: ${folder}" PROPERTIES
    LABELS "cpu;tests/${folder}" FAIL_REGULAR_EXPRESSION "No tests ran")
  if(DEVSEL_HAS_CUDA AND kind STREQUAL "device")
    devsel_simulate_folder(${folder})
  endif()
endforeach()

if(CMAKE_UNITY_BUILD OR DEVSEL_FEW_UNITS)
  set(host_archives tests_on_cpu)
  set(device_archives tests_on_devices)
  devsel_add_test_archive(${host_archives} ${host_files})
  devsel_add_test_archive(${device_archives} ${device_files})
  if(MINGW)
    # Its assembler allows an object 10 MB of section names.
    set_target_properties(${device_archives} PROPERTIES UNITY_BUILD_BATCH_SIZE 40)
  endif()
endif()

devsel_link_program(host_tests ${host_archives} test_support)
devsel_link_program(device_tests ${device_archives} test_support)
add_custom_target(library_tests DEPENDS host_tests device_tests)
if(DEVSEL_HAS_CUDA)
  devsel_link_simulated_program(device_tests ${device_archives} test_support)
  add_dependencies(library_tests device_tests_simulated)
endif()
