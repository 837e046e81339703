# shellcheck shell=bash

# configure_with_clang FOLDER FLAGS [CMAKE_OPTION...]: sets up a build with Clang and the standard
# library of the default GCC, which Clang would not always choose.
configure_with_clang() {
  local gcc_folder
  gcc_folder=$(realpath "$(dirname "$(g++ -print-libgcc-file-name)")")
  cmake -S . -B "$1" -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER=clang++-22 \
    -DCMAKE_CXX_FLAGS="--gcc-install-dir=$gcc_folder $2" "${@:3}" >/dev/null
}
