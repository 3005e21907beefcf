#!/usr/bin/env bash
# Tries each combination that docs/installing.md lists, or those named.
set -euo pipefail

all=(clang-14 clang-19 aarch64 windows clang-cl cuda-12.4 cuda-12.9 cuda-13 other-systems)
combinations=("${@:-${all[@]}}")
for combination in "${combinations[@]}"; do
  if [[ " ${all[*]} " != *" $combination "* ]]; then
    echo "portability: \"$combination\" is not one of: ${all[*]}" >&2
    exit 2
  fi
done

here=$(realpath "$(dirname "$0")")
root=$(realpath "$here/../..")
work=$root/build/portability
toolchains=$(realpath -m "${DEVSEL_TOOLCHAINS:-$work/toolchains}")
newest=$toolchains/newest
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

unset DEVSEL_DEVICE DEVSEL_TEST_DEVICE DEVSEL_ISA CXXFLAGS

# need_conda PREFIX PACKAGE...
need_conda() {
  [[ ! -e $1/complete ]] || return 0
  micromamba create -y -q -c conda-forge -p "$@"
  touch "$1/complete"
}

configure() {
  cmake -S "$root" -B "$build" --preset default "$@"
}

# These libraries were built by a newer GCC, and need the libstdc++ that comes with them.
configure_with_newest() {
  need_conda "$newest" fmt catch2
  configure -DCMAKE_PREFIX_PATH="$newest" -DCMAKE_EXE_LINKER_FLAGS="$newest/lib/libstdc++.so" "$@"
}

compile() {
  cmake --build "$build" --parallel "$jobs" --target "$@"
}

check() {
  ctest --test-dir "$build" --output-on-failure --no-tests=error --parallel "$jobs" --timeout 900 "$@"
}

cpu_flags=(-DDEVSEL_CUDA=OFF -DDEVSEL_BUILD_EXAMPLES=OFF)

try_clang_14() {
  configure_with_newest "${cpu_flags[@]}" -DCMAKE_CXX_COMPILER=clang++-14 \
    -DCMAKE_CXX_FLAGS="-include $here/not_linux.hpp"
  compile host_tests device_tests
  check -R '^(cpu|api):'
}

# CI runs all the tests with this compiler, but at -O0.
try_clang_19() {
  configure_with_newest "${cpu_flags[@]}" -DCMAKE_CXX_COMPILER=clang++-19
  compile host_tests device_tests
  check -R '^(cpu|api):|^isa: op'
}

# The cross compiler comes without zlib and iconv's converters. This leaves the system's apt alone.
unpack_for_aarch64() (
  mkdir -p "$1/lists/partial"
  cd "$1"
  local apt=(apt-get -qq -o Dir::State::Lists="$1/lists" -o Dir::State::status=/dev/null
    -o Dir::Cache="$1" -o APT::Architecture=arm64 -o APT::Architectures=arm64)
  "${apt[@]}" update
  "${apt[@]}" download libc6 zlib1g-dev
  for package in *.deb; do dpkg-deb --extract "$package" .; done
)

try_aarch64() {
  local extras=$toolchains/aarch64
  local -x GCONV_PATH=$extras/usr/lib/aarch64-linux-gnu/gconv
  [[ -d $GCONV_PATH ]] || unpack_for_aarch64 "$extras"

  configure "${cpu_flags[@]}" --toolchain "$here/aarch64.cmake" -DDEVSEL_WITH_ZLIB=ON \
    -DZLIB_INCLUDE_DIR="$extras/usr/include" -DZLIB_LIBRARY="$extras/usr/lib/aarch64-linux-gnu/libz.a"
  compile host_tests device_tests

  # qemu 7.2 aborts on any program that forks while it has threads, and starts one in the child.
  check -R '^cpu:' -E '^cpu: backend/cpu$'
  qemu-aarch64 -cpu neoverse-n1 -L /usr/aarch64-linux-gnu "$build/bin/host_tests" '~[fork]~[.]'
}

# MinGW must not see the rest of /usr/include, so fmt and Catch2 are copied to a prefix of their own.
copy_for_windows() {
  mkdir -p "$1"/{include,lib/cmake}
  cp -r /usr/include/{fmt,catch2} "$1/include"
  cp -r /usr/lib/cmake/Catch2 "$1/lib/cmake"
  rm "$1/lib/cmake/Catch2/Catch2Targets-none.cmake" # It names a library for Linux.
}

try_windows() {
  local prefix=$toolchains/windows
  [[ -d $prefix ]] || copy_for_windows "$prefix"
  local -x WINEPREFIX=$toolchains/wine WINEDEBUG=-all LC_ALL=C.UTF-8

  configure -DDEVSEL_CUDA=OFF -DDEVSEL_FEW_UNITS=ON --toolchain "$here/windows.cmake" \
    -DCMAKE_PREFIX_PATH="$prefix"
  compile all
  wineboot --init
  check -L '^(cpu|isa|tests/builds)$'
}

# Microsoft's headers are not to be had here, so MinGW's stand in. That still tries clang-cl's
# options, and Microsoft's layouts and names for all of the library. Nothing is linked or run.
try_clang_cl() {
  local prefix=$toolchains/windows library=/usr/lib/gcc/x86_64-w64-mingw32/12-posix/include/c++ folder
  [[ -d $prefix ]] || copy_for_windows "$prefix"

  local as_mingw=(/X -fgnuc-version=12.2 -fno-ms-compatibility -U_MSC_VER -D__MINGW{32,64}__
    -D__{STDC__,EXCEPTIONS,GXX_RTTI,GXX_WEAK__} -D__declspec=__declspec -Wno-builtin-macro-redefined)
  for folder in "$prefix/include" $library{,/x86_64-w64-mingw32} \
    "$(clang-19 -print-resource-dir)/include" /usr/share/mingw-w64/include; do
    as_mingw+=(-imsvc "$folder")
  done
  clang-cl-19 /std:c++20 /EHsc /W4 /WX /c /Fo"$build.obj" "${as_mingw[@]}" -I"$root/include" \
    /clang:-fno-finite-math-only -- "$root/tests/consumers/implementation.cpp"
}

# The backend has no use for fmt, so custom_kernel is what takes that through nvcc.
try_cuda_12() {
  local toolkit=$toolchains/cuda-$1
  need_conda "$toolkit" cuda-version="$1" cuda-nvcc-impl cuda-cudart-dev cuda-cudart-static cuda-cccl
  configure_with_newest -DDEVSEL_CUDA=ON -DCUDAToolkit_ROOT="$toolkit" \
    -DCMAKE_CUDA_ARCHITECTURES='60-real;70'
  compile custom_kernel local_memory_canary
  check -R '^ptxas: |^cpu: custom_kernel '
}

# CI builds the backend with the toolkit on PATH, which leaves the newest fmt to try.
try_cuda_13() {
  nvcc --version | grep 'release 13\.' || { echo "this needs nvcc 13 on PATH" && false; }
  configure_with_newest -DDEVSEL_CUDA=ON
  compile custom_kernel_objects
}

# Zig's Clang comes with libc++ and these systems' own headers. Nothing is linked or run.
try_other_systems() {
  need_conda "$toolchains/zig" zig=0.15
  need_conda "$newest" fmt catch2
  mkdir -p "$build"
  printf '#include "%s"\n' "$root"/tests/api/names/*.cpp >"$build/names.cpp"

  # Unlike Clang's own driver, Zig's turns 512-bit registers off for functions that ask for AVX-512.
  local target flags
  for target in aarch64-macos 'x86_64-freebsd -mcpu=baseline+evex512'; do
    read -ra flags <<<"$target"
    ZIG_GLOBAL_CACHE_DIR=$build "$toolchains/zig/bin/zig" c++ -target "${flags[@]}" -std=c++20 -g0 \
      -fno-sanitize=all -I"$root/include" -I"$newest/include" -I"$root/build/dlpack/include" \
      -DHAS_DLPACK=1 -c "$build/names.cpp" -o "$build/${flags[0]}.o"
  done
}

mkdir -p "$work"
failed=0
for combination in "${combinations[@]}"; do
  build=$work/$combination log=$work/$combination.log SECONDS=0

  # Not as the condition of an `if`, which would turn -e off within it.
  set +e
  (
    set -e
    case $combination in
      clang-14) try_clang_14 ;;
      clang-19) try_clang_19 ;;
      aarch64) try_aarch64 ;;
      windows) try_windows ;;
      clang-cl) try_clang_cl ;;
      cuda-12.*) try_cuda_12 "${combination#cuda-}" ;;
      cuda-13) try_cuda_13 ;;
      other-systems) try_other_systems ;;
    esac
  ) >"$log" 2>&1
  status=$?
  set -e

  if ((status == 0)); then
    echo "$combination: passed in $SECONDS s"
  else
    tail -n 40 "$log"
    echo "$combination: FAILED; see $log"
    failed=1
  fi
done
exit $failed
