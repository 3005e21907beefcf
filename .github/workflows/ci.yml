# The steps of .ci/run, side by side, and the CPU tests on the other systems.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  dev:
    name: ./dev ${{ matrix.command }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        command: [test, sanitize, lint, portability windows]
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      - uses: actions/cache@v4
        with:
          path: .cache/ccache
          key: ccache-${{ matrix.command }}-${{ github.sha }}
          restore-keys: ccache-${{ matrix.command }}-

      - name: Build the image
        run: docker build --tag devsel-ci .github

      - name: ./dev ${{ matrix.command }}
        run: >
          docker run --rm --init --shm-size 1g --volume "$PWD:/devsel"
          --env CCACHE_DIR=/devsel/.cache/ccache --env DEVSEL_CUDA=ON --env DEVSEL_DLPACK=ON
          devsel-ci ./dev ${{ matrix.command }}

  other-systems:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          - name: macOS
            runner: macos-26
            install: brew install fmt catch2
            options: -G Ninja -DCMAKE_BUILD_TYPE=Release
          - name: Windows, with clang-cl
            runner: windows-2025
            install: vcpkg install --triplet x64-windows fmt catch2 zlib
            options: -T ClangCL --toolchain C:/vcpkg/scripts/buildsystems/vcpkg.cmake
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      - name: Install the libraries
        run: ${{ matrix.install }}

      - name: Configure
        run: >
          cmake -B build ${{ matrix.options }}
          -DDEVSEL_CUDA=OFF -DDEVSEL_BUILD_TESTS=ON -DDEVSEL_BUILD_EXAMPLES=OFF

      - name: Build
        run: cmake --build build --config Release --parallel 3 --target library_tests

      - name: Test
        run: >
          ctest --test-dir build --build-config Release --output-on-failure --no-tests=error
          --tests-regex '^cpu:'
