# Fails if the simulator's lists in `folder` show a kernel of ours that no test launched.

cmake_minimum_required(VERSION 3.25)

foreach(kind registered launched)
  file(STRINGS ${folder}/${kind}.txt ${kind} REGEX "^(void )?devsel::")
  list(REMOVE_DUPLICATES ${kind})
endforeach()

list(LENGTH registered count)
if(NOT launched)
  message(FATAL_ERROR "no kernel was launched, so the tests did not run on the simulator")
endif()

list(REMOVE_ITEM registered ${launched})
if(registered)
  list(JOIN registered "\n  " unused)
  message(FATAL_ERROR "these kernels were never launched:\n  ${unused}")
endif()
message(STATUS "all ${count} kernels were launched")
