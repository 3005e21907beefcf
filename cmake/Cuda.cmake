# Compiles .cu files by calling nvcc directly. enable_language(CUDA) would have to be called by
# every consumer, at its top level, and CMake 3.25 cannot ask nvcc for C++20.

# The GPUs of this machine, or else the toolkit's oldest architecture: a program is often built on a
# login node that has no GPU, and the driver can compile the oldest PTX for any newer one.
function(devsel_default_architectures result)
  # In a conda prefix, CUDAToolkit_BIN_DIR holds only a link to nvcc, so look beside the real one.
  file(REAL_PATH ${CUDAToolkit_BIN_DIR}/nvcc nvcc)
  cmake_path(REPLACE_FILENAME nvcc __nvcc_device_query OUTPUT_VARIABLE query)
  execute_process(COMMAND ${query}
    OUTPUT_VARIABLE detected RESULT_VARIABLE failed ERROR_QUIET OUTPUT_STRIP_TRAILING_WHITESPACE)
  execute_process(COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} --list-gpu-arch OUTPUT_VARIABLE supported)
  string(REGEX MATCHALL "[0-9]+" supported "${supported}")
  list(SORT supported COMPARE NATURAL)

  set(chosen)
  foreach(architecture IN LISTS supported)
    if(NOT failed AND detected MATCHES "(^|,)${architecture}(,|$)")
      list(APPEND chosen ${architecture})
    endif()
  endforeach()
  if(NOT chosen)
    list(GET supported 0 chosen)
  endif()
  set(${result} ${chosen} PARENT_SCOPE)
endfunction()

# nvcc's flags for a list in the form of CMAKE_CUDA_ARCHITECTURES.
function(devsel_architecture_flags result)
  set(flags)
  foreach(entry IN LISTS ARGN)
    if(entry MATCHES "^(all|all-major)$")
      list(APPEND flags -arch=${entry})
    elseif(entry MATCHES "^([0-9]+[af]?)(-real|-virtual)?$")
      if(NOT CMAKE_MATCH_2 STREQUAL "-virtual")
        list(APPEND flags -gencode=arch=compute_${CMAKE_MATCH_1},code=sm_${CMAKE_MATCH_1})
      endif()
      if(NOT CMAKE_MATCH_2 STREQUAL "-real")
        list(APPEND flags -gencode=arch=compute_${CMAKE_MATCH_1},code=compute_${CMAKE_MATCH_1})
      endif()
    else()
      message(FATAL_ERROR "devsel: \"${entry}\" in CMAKE_CUDA_ARCHITECTURES is not an architecture")
    endif()
  endforeach()
  set(${result} ${flags} PARENT_SCOPE)
endfunction()

# Sets `found` to whether the backend is to be built, and works out how to call nvcc.
macro(devsel_find_cuda found)
  set(${found} FALSE)
  if(WIN32 AND DEVSEL_CUDA AND NOT DEVSEL_CUDA STREQUAL "AUTO")
    message(FATAL_ERROR "devsel: the CUDA backend cannot be built for Windows, where nvcc works only "
      "with Microsoft's compiler; set DEVSEL_CUDA to OFF, or build under WSL")
  elseif(DEVSEL_CUDA AND NOT WIN32)
    find_package(CUDAToolkit 12.4 QUIET)
    if(CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE)
      set(${found} TRUE)
      devsel_prepare_nvcc()
    elseif(NOT DEVSEL_CUDA STREQUAL "AUTO")
      message(FATAL_ERROR "devsel: DEVSEL_CUDA is ${DEVSEL_CUDA}, but no CUDA Toolkit 12.4 or newer "
        "was found; put nvcc on PATH, or set CUDAToolkit_ROOT")
    elseif(CUDAToolkit_VERSION AND CUDAToolkit_VERSION VERSION_LESS 12.4)
      message(WARNING "devsel: CUDA ${CUDAToolkit_VERSION} is too old; set CUDAToolkit_ROOT to 12.4 "
        "or newer, or DEVSEL_CUDA to OFF")
    endif()
  endif()
  if(NOT ${found})
    message(STATUS "devsel: building for the CPU alone (DEVSEL_CUDA is ${DEVSEL_CUDA})")
  endif()
endmacro()

function(devsel_prepare_nvcc)
  set(architectures ${CMAKE_CUDA_ARCHITECTURES})
  if(NOT architectures OR architectures STREQUAL "native")
    devsel_default_architectures(architectures)
  endif()
  devsel_architecture_flags(architecture_flags ${architectures})
  message(STATUS "devsel: CUDA ${CUDAToolkit_VERSION}, architectures ${architectures}")

  set(host_compiler ${CMAKE_CXX_COMPILER})
  if(CMAKE_CUDA_HOST_COMPILER)
    set(host_compiler ${CMAKE_CUDA_HOST_COMPILER})
  endif()
  separate_arguments(user_flags NATIVE_COMMAND "${CMAKE_CUDA_FLAGS}")

  # Global, since devsel_cuda_sources is also called from other directories.
  set_property(GLOBAL PROPERTY DEVSEL_NVCC
    ${CMAKE_CUDA_COMPILER_LAUNCHER} ${CUDAToolkit_NVCC_EXECUTABLE} -ccbin=${host_compiler}
    -std=c++20 -O2 -Xcompiler=-fPIC -DFMT_USE_CONSTEXPR=1 ${architecture_flags} ${user_flags})
endfunction()

# devsel_cuda_sources(target file.cu...) compiles the files as the backend is compiled, with the
# target's include directories and definitions, and adds them to it.
function(devsel_cuda_sources target)
  get_property(nvcc GLOBAL PROPERTY DEVSEL_NVCC)
  if(NOT nvcc)
    message(FATAL_ERROR "devsel: ${target} has .cu files, but devsel is being built without CUDA")
  endif()

  # It would change the results of devsel's own kernels.
  if(target STREQUAL "devsel_cuda")
    list(FILTER nvcc EXCLUDE REGEX "^--?use_fast_math$")
  endif()

  # nvcc cannot use the C++ library if its host compiler is given /usr/include a second time.
  set(includes "$<FILTER:$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>,EXCLUDE,^/usr/include$>")
  set(definitions "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")

  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source STEM stem)
    string(MD5 tag ${source})
    string(SUBSTRING ${tag} 0 6 tag)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${target}.${stem}.${tag}.o)

    add_custom_command(OUTPUT ${object}
      COMMAND ${nvcc} --extended-lambda "$<TARGET_PROPERTY:${target},DEVSEL_NVCC_OPTIONS>"
        "$<$<BOOL:${includes}>:-I$<JOIN:${includes},;-I>>"
        "$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},;-D>>"
        -MD -MF ${object}.d -c ${source} -o ${object}
      DEPENDS ${source}
      DEPFILE ${object}.d
      COMMENT "Building CUDA object ${stem}.cu for ${target}"
      COMMAND_EXPAND_LISTS VERBATIM)
    target_sources(${target} PRIVATE ${object})
  endforeach()
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
endfunction()
