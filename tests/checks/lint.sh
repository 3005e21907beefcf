#!/usr/bin/env bash
# lint.sh UNITS FILE...: formatters and linters on the files, and clang-tidy on the translation units
# that match the expression UNITS. ./dev installs the tools.
set -euo pipefail
cd "$(dirname "$0")/../.."

units=$1
files=("${@:2}")
python=build/python/bin

# on PATTERN COMMAND... runs the command on those of the files that match, and still exist.
on() {
  local file chosen=()
  for file in "${files[@]}"; do
    if [[ $file =~ $1 && -f $file ]]; then chosen+=("$file"); fi
  done
  ((${#chosen[@]} == 0)) || "${@:2}" "${chosen[@]}"
}

on '\.(hpp|cpp|cuh|cu)$' clang-format-19 --dry-run --Werror
on '\.(sh|sbatch)$|^(dev|\.ci/run|tests/simulator/run)$' shellcheck --external-sources
PATH=$PATH:$PWD/build/actionlint/bin on '^\.github/workflows/' actionlint
on '\.py$' $python/ruff check --line-length 100
on '\.py$' $python/ruff format --line-length 100 --check
on '^((benchmarks|examples|tools)/.*|conanfile)\.py$' $python/mypy --strict --ignore-missing-imports

# clang-tidy cannot parse this CUDA, so nvcc's warnings, as errors, stand in for it there.
if [[ -n $units ]]; then
  # To read everything, a few large units are quicker than many small ones.
  unity=OFF
  [[ $units != . ]] || unity=ON
  cmake --preset lint -C build/libraries.cmake -DDEVSEL_CUDA="${DEVSEL_CUDA:-AUTO}" \
    -DCMAKE_UNITY_BUILD=$unity >/dev/null
  run-clang-tidy-22 -quiet -j "$(nproc)" -p build/lint "^(?!.*(no_source|/header_check)).*($units)"
fi

# No build on Linux includes the code for Windows.
tidy_for_windows() {
  local flags=(--target=x86_64-w64-mingw32 -std=c++20 -Iinclude -idirafter /usr/include -nostdinc++)
  local library=/usr/lib/gcc/x86_64-w64-mingw32/12-posix/include/c++
  printf '#include <%s>\n' "${@#include/}" >build/windows_headers.cpp
  clang-tidy-22 --quiet build/windows_headers.cpp -- "${flags[@]}" \
    -isystem $library -isystem $library/x86_64-w64-mingw32
}
on '/platform/windows/' tidy_for_windows
echo "lint: clean"
