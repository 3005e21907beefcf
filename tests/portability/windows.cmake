# A toolchain file: Debian's MinGW-w64, with the programs run by Wine.

set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
set(CMAKE_CROSSCOMPILING_EMULATOR wine)
set(CMAKE_SYSTEM_IGNORE_PREFIX_PATH /usr /usr/local)
set(ZLIB_ROOT /usr/x86_64-w64-mingw32)
set(ZLIB_USE_STATIC_LIBS ON)

# The stack is as small as Microsoft's linker makes it.
set(CMAKE_EXE_LINKER_FLAGS_INIT "-static -Wl,--stack,0x100000")
set(CMAKE_MODULE_LINKER_FLAGS_INIT -static)

# There is no libfmt for the target, so its headers serve alone.
if(NOT TARGET fmt::fmt AND CMAKE_PREFIX_PATH)
  add_library(fmt::fmt INTERFACE IMPORTED GLOBAL)
  target_compile_definitions(fmt::fmt INTERFACE FMT_HEADER_ONLY)
  target_include_directories(fmt::fmt INTERFACE ${CMAKE_PREFIX_PATH}/include)
endif()
