#!/usr/bin/env bash
# Builds and runs app.cpp by each route that docs/installing.md gives, or by those named. Each
# route makes app_devsel, which is header-only, and app_compiled.
set -euo pipefail

all_routes=(find_package cpack fetch_content add_subdirectory conan pkg_config bare)
routes=("${@:-${all_routes[@]}}")
for route in "${routes[@]}"; do
  if [[ " ${all_routes[*]} " != *" $route "* ]]; then
    echo "consumers: \"$route\" is not one of: ${all_routes[*]}" >&2
    exit 2
  fi
done

case ${DEVSEL_CUDA:-AUTO} in
  OFF) modes=(OFF) ;;
  ON) modes=(OFF ON) ;;
  *) if command -v nvcc >/dev/null; then modes=(OFF ON); else modes=(OFF); fi ;;
esac

root=$(realpath "$(dirname "$0")/../..")
work=$root/build/consumers
origin=$work/origin
projects=$work/projects
build=$work/build
# Every route puts devsel at this one path, so that ccache compiles its units once for them all.
devsel=$work/devsel

export DEVSEL_UNITS=$work/units
export CCACHE_SLOPPINESS=include_file_ctime,include_file_mtime
export PKG_CONFIG_PATH=$devsel/share/pkgconfig
unset DEVSEL_DEVICE CXXFLAGS

fail() {
  echo "$*"
  exit 1
}

# A repository of the working tree, so that changes which are not yet committed are tested too.
make_origin() {
  git -C "$root" ls-files -z --cached --others --exclude-standard |
    tar -C "$root" --null --ignore-failed-read -T - -c | tar -C "$origin" -x
  git -C "$origin" init --initial-branch=main
  git -C "$origin" add --all
  git -C "$origin" -c user.name=devsel -c user.email= -c commit.gpgsign=false commit -qm Snapshot
  cp -r "$origin/tests/consumers" "$projects"
  cmake -S "$origin" --preset package
}

install_and_move() {
  cmake --install "$origin/build/package" --prefix "$work/elsewhere"
  mv "$work/elsewhere" "$devsel"
  if grep -rF "$work" "$devsel"; then fail "the package holds an absolute path"; fi
}

build_project() {
  cmake -S "$projects/$1" -B "$build" -G 'Unix Makefiles' "${@:2}" -DDEVSEL_CUDA="$cuda" \
    -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_CXX_COMPILER_LAUNCHER="$projects/cached.sh" \
    -DCMAKE_CUDA_COMPILER_LAUNCHER="$projects/cached.sh"
  cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --verbose |
    tee "$work/commands"

  # CMake itself adds -Winvalid-pch to a target with a precompiled header.
  if grep -P '[ =]-W(?!l|invalid-pch)' "$work/commands"; then fail "it was given our warning flags"; fi
  grep -qF -- "-isystem $devsel/include" "$build/compile_commands.json" ||
    fail "its warning flags would apply to our headers"
  if grep -F '"file"' "$build/compile_commands.json" | grep -vE '/app.cpp|/devsel_units/|/cmake_pch'; then
    fail "it was given our programs"
  fi
  [[ $(ctest --test-dir "$build" -N) == *'Total Tests: 0'* ]] || fail "it was given our tests"
  cmake --install "$build" --prefix "$build/prefix"
  if find "$build/prefix" -name '*devsel*' ! -name app_devsel | grep .; then fail "it installs our files"; fi
}

# With one compiler and no build system. For ccache's sake, linking is a step of its own, and
# CCACHE_BASEDIR makes pkg-config's spelling of the include path the same as ours.
build_by_hand() {
  local cflags libs compiler=g++ extension=cpp
  read -ra cflags <<<"-std=c++20 $1"
  read -ra libs <<<"$2"
  [[ $cuda == OFF ]] || compiler=nvcc extension=cu
  export CCACHE_BASEDIR=$work

  cd "$build"
  cp "$projects/app.cpp" header_only.$extension
  cp "$projects/implementation.cpp" devsel.$extension
  ccache $compiler "${cflags[@]}" -c devsel.$extension -o devsel.o &
  ccache $compiler "${cflags[@]}" -c header_only.$extension -o header_only.o
  ccache g++ "${cflags[@]}" -DDEVSEL_COMPILED -c "$projects/app.cpp" -o compiled.o
  wait $!

  $compiler header_only.o "${libs[@]}" -o app_devsel
  $compiler compiled.o devsel.o "${libs[@]}" -o app_compiled
  unset CCACHE_BASEDIR
}

by_find_package() {
  install_and_move
  build_project installed -DCMAKE_PREFIX_PATH="$devsel"
}

by_cpack() {
  cpack --config "$origin/build/package/CPackConfig.cmake" -B "$work/archive"
  mkdir "$devsel"
  tar -C "$devsel" --strip-components=1 -xf "$work/archive/devsel-$version.tar.gz"
  build_project installed -DCMAKE_PREFIX_PATH="$devsel"
}

by_fetch_content() {
  build_project fetched -DURL="file://$origin" -DFOLDER="$devsel"
}

by_add_subdirectory() {
  git clone "$origin" "$devsel"
  build_project vendored -DFOLDER="$devsel"
}

# The system's fmt stands in for Conan's, so that no remote is asked. ccache cannot share the other
# routes' units with Conan's paths and flags, so they are compiled in the quickest way.
by_conan() {
  local tools=$root/build/conan
  if [[ ! -x $tools/bin/conan ]]; then
    python3 -m venv "$tools"
    "$tools/bin/pip" install --quiet 'conan==2.*'
  fi

  local cached="'cache': True, 'type': 'STRING', 'value'"
  local quickest="'DEVSEL_FEW_UNITS': {$cached: 'ON'}, 'DEVSEL_COMPILED_OPTIONS': {$cached: '-O0'}"
  local -x CONAN_HOME=$work/conan
  "$tools/bin/conan" profile detect --force
  printf '[platform_requires]\nfmt/%s\n' "$(pkg-config --modversion fmt)" >>"$CONAN_HOME/profiles/default"
  "$tools/bin/conan" create "$origin" --no-remote -s:a compiler.cppstd=20 \
    -c "tools.cmake.cmake_layout:test_folder=$build" \
    -c "tools.cmake.cmaketoolchain:extra_variables={'DEVSEL_CUDA': '$cuda', $quickest}"
  cp "$build"/*/app_{devsel,compiled} "$build"
}

by_pkg_config() {
  install_and_move
  pkg-config --exact-version="$version" devsel
  build_by_hand "$(pkg-config --cflags devsel)" "$(pkg-config --libs devsel)"
}

by_bare() {
  git clone "$origin" "$devsel"
  build_by_hand "-I$devsel/include" -lfmt
}

check_program() {
  local output has_cuda=ON
  output=$("$build/$1")
  echo "$output"
  [[ $output == "devsel $version gives 13"$'\n'* ]] || fail "expected version $version, and 13"
  [[ $output != *'built without it'* ]] || has_cuda=OFF
  [[ $has_cuda == "$cuda" ]] || fail "CUDA is $has_cuda in the program"
}

rm -rf "$work"
mkdir -p "$origin" "$DEVSEL_UNITS"
log=$work/log
exec 3>&1 >"$log" 2>&1
trap '(($? == 0)) || { tail -n 40 "$log"; echo "consumers: failed; see $log"; } >&3' EXIT

make_origin
version=$(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' "$origin/build/package/CMakeCache.txt")

for cuda in "${modes[@]}"; do
  for route in "${routes[@]}"; do
    cd "$work"
    rm -rf "$devsel" "$build"
    mkdir "$build"
    SECONDS=0
    "by_$route"
    check_program app_devsel
    check_program app_compiled
    echo "$route, CUDA $cuda: passed in $SECONDS s" >&3
  done
done
[[ ${modes[*]} == *ON ]] || echo "The routes with CUDA were skipped" >&3
