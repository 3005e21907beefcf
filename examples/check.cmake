# Runs a program as a user would, and checks what it says.
#
#   COMMAND  the program and its arguments, as a list
#   INPUT    a file for its standard input
#   STATUS   the exit status that it must give; 0 if not set
#   PRINTS   an expression that it must print: on standard error if STATUS is not 0
#   LOGS     an expression that it must print on standard error
#   OMITS    an expression that it must not print
#   JSON     keys that lead to a value in its output, which PRINTS is then matched against

cmake_minimum_required(VERSION 3.25)

if(NOT STATUS)
  set(STATUS 0)
endif()

if(NOT INPUT AND CMAKE_HOST_WIN32)
  set(INPUT NUL)
elseif(NOT INPUT)
  set(INPUT /dev/null)
endif()

execute_process(COMMAND ${COMMAND} INPUT_FILE ${INPUT}
  RESULT_VARIABLE status OUTPUT_VARIABLE text ERROR_VARIABLE errors)
message("${text}${errors}")
if(NOT status STREQUAL STATUS)
  message(FATAL_ERROR "expected exit status ${STATUS}, but got ${status}")
endif()

if(NOT STATUS EQUAL 0)
  set(text "${errors}")
elseif(JSON)
  string(JSON text GET "${text}" ${JSON})
endif()

if(NOT text MATCHES "${PRINTS}")
  message(FATAL_ERROR "expected the output to match: ${PRINTS}")
endif()
if(NOT errors MATCHES "${LOGS}")
  message(FATAL_ERROR "expected standard error to match: ${LOGS}")
endif()
if(OMITS AND text MATCHES "${OMITS}")
  message(FATAL_ERROR "did not expect \"${CMAKE_MATCH_0}\" in the output")
endif()
