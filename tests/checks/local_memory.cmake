# Fails if ptxas's report on any of `objects` shows a kernel that uses local memory, which lies in
# the GPU's main memory. cmake/keep_ptxas_report.sh leaves the reports.

cmake_minimum_required(VERSION 3.25)

# CUDA's own sine and cosine keep a small array, which only a huge angle touches.
set(may_have_frame "3SinE|3CosE|6NormalE")

set(count 0)
set(offenders)
foreach(object IN LISTS objects)
  file(READ ${object}.ptxas report)
  string(REGEX MATCHALL "Function properties for [^\n]+\n[^\n]+" functions "${report}")
  foreach(function IN LISTS functions)
    math(EXPR count "${count} + 1")
    if(NOT function MATCHES " 0 bytes spill stores, 0 bytes spill loads" OR
        NOT function MATCHES " 0 bytes stack frame|${may_have_frame}")
      string(APPEND offenders "\n${function}")
    endif()
  endforeach()
endforeach()

if(count EQUAL 0)
  message(FATAL_ERROR "ptxas reported nothing; build for a real architecture, not only a virtual one")
elseif(offenders)
  message(FATAL_ERROR "these kernels use local memory:${offenders}")
endif()
message(STATUS "none of ${count} functions spills")
