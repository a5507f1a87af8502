#!/usr/bin/env bash
# Functions for scripts/build, scripts/quickstart and scripts/test, which source this in the checkout's root.

conda_prefix=$PWD/build-conda
conda_tool=$(type -P micromamba mamba conda "${MAMBA_EXE:-}" "${CONDA_EXE:-}" | head -n 1) || true

# Usage: conda_install PREFIX PACKAGE...    Does nothing if an earlier call installed them.
conda_install() {
  local prefix=$1 verb=create wanted
  shift
  mapfile -t wanted < <(printf '%s\n' "$@" | grep -vxFf <(cat "$prefix/carom-packages" 2>/dev/null))
  [ ${#wanted[@]} -gt 0 ] || return 0
  [ -n "$conda_tool" ] || { echo "Missing: micromamba, mamba or conda, to install ${wanted[*]}" >&2 && exit 1; }
  echo "Installing from conda-forge into $prefix: ${wanted[*]}" >&2
  [ ! -e "$prefix/conda-meta" ] || verb=install
  "$conda_tool" "$verb" --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@"
  printf '%s\n' "$@" >>"$prefix/carom-packages"
}

# Usage: use_conda PURPOSE
use_conda() {
  local packages
  mapfile -t packages < <(grep -v '^#' scripts/conda-packages.txt)
  [ "$1" != test ] || packages+=(gtest gmock git python ase h5py mdanalysis)
  conda_install "$conda_prefix" "${packages[@]}"
  export PATH=$conda_prefix/bin:$PATH CMAKE_PREFIX_PATH=$conda_prefix
  export CC=$conda_prefix/bin/cc CXX=$conda_prefix/bin/c++ CAROM_PYTHON=$conda_prefix/bin/python3
}

# Reports need gnuplot. conda-forge's is large, so it is installed only where there is no other.
use_gnuplot() {
  if command -v gnuplot >/dev/null; then return; fi
  if [ -z "$conda_tool" ] && [ ! -e build-gnuplot ]; then
    echo "Missing, for reports only: gnuplot (Debian: gnuplot-nox; conda-forge: gnuplot)" >&2
    return
  fi
  conda_install "$PWD/build-gnuplot" gnuplot
  export PATH=$PATH:$PWD/build-gnuplot/bin
  echo "To make reports yourself: export PATH=\$PATH:$PWD/build-gnuplot/bin" >&2
}

# Sets CAROM_PYTHON to a Python that has the readers which the tests use.
find_test_python() {
  for CAROM_PYTHON in "${CAROM_PYTHON:-/usr/bin/python3}" python3; do
    if "$CAROM_PYTHON" -c 'import ase, h5py, MDAnalysis' 2>/dev/null; then export CAROM_PYTHON && return; fi
  done
  return 1
}

# Usage: has_tools PURPOSE    Names those that are missing. CMake looks for the libraries.
has_tools() {
  local missing=()
  printf '3.22\n%s\n' "$(cmake --version 2>/dev/null | grep -om1 '[0-9][0-9.]*')" | sort -VC ||
    missing+=("CMake 3.22 or later (Debian and conda-forge: cmake)")
  command -v ninja >/dev/null || command -v make >/dev/null || missing+=("Ninja or Make (Debian: ninja-build; conda-forge: ninja)")
  [ -n "${CXX:-}$(type -P c++ g++ clang++)" ] || missing+=("A C++20 compiler (Debian: g++; conda-forge: cxx-compiler)")
  [ "$1" != test ] || find_test_python ||
    missing+=("Python with ASE, h5py and MDAnalysis (Debian: python3-ase python3-h5py python3-mdanalysis; conda-forge and PyPI: ase h5py mdanalysis)")
  [ ${#missing[@]} -eq 0 ] || { printf 'Missing: %s\n' "${missing[@]}" >&2 && return 1; }
}

run_cmake() {
  # A build folder keeps the generator that it was made with.
  if [ ! -e build/CMakeCache.txt ]; then
    set -- -DCAROM_TESTS=OFF "$@"
    if command -v ninja >/dev/null; then set -- -G Ninja "$@"; fi
  fi
  cmake -S . -B build "$@"
}

# Usage: configure build|test [CMAKE_ARGUMENT]...
# Configures build/ with what is present or apt can install, or else with a conda-forge environment.
configure() {
  local purpose=$1
  shift
  if ! grep -qsF "=$conda_prefix/" build/CMakeCache.txt; then
    scripts/install-dependencies "$purpose"
    if has_tools "$purpose"; then
      if run_cmake "$@"; then return; fi
      grep -qs '^CAROM_LACKS_LIBRARIES:INTERNAL=ON' build/CMakeCache.txt || exit 1
    fi
    if [ -z "$conda_tool" ] && [ ! -e "$conda_prefix" ]; then
      echo "Carom cannot be built without what is named above. Load or install it, or put micromamba, mamba or conda" >&2
      echo "on the PATH (none needs root) and run this again. docs/installing.md has more." >&2
      exit 1
    fi
    echo "Building with conda-forge's compiler and libraries instead." >&2
    rm -rf build/CMakeCache.txt build/CMakeFiles
  fi
  use_conda "$purpose"
  # A Debian package cannot depend on conda's libraries.
  [ "$purpose" != test ] || set -- -DCAROM_DPKG=OFF "$@"
  run_cmake "$@"
}

# On a login node that others share, CMAKE_BUILD_PARALLEL_LEVEL sets fewer.
build_jobs() { echo "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"; }
