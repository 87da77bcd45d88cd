#!/usr/bin/env bash
# Installs what the build needs on Debian 12, saying so. Sourced by ./dev.

# Where the static, position-independent builds of Abseil and fmt are kept.
dependency_prefix=${XDG_CACHE_HOME:-$HOME/.cache}/jitc/dependencies
tools=${XDG_CACHE_HOME:-$HOME/.cache}/jitc/tools

build_packages=(catch2 ccache clang-22 cmake dpkg-dev gdb libonnx-testdata libpython3-dev
  libstdc++-12-dev libzstd-dev lld-22 llvm-22-dev locales ninja-build zlib1g-dev)
# For libjitc_gloo.so, and the example that runs under mpirun.
build_packages+=(libgloo-dev libmpich-dev mpich)
# For AArch64's ahead-of-time runtime, and the tests that run other processors' code.
[[ $HOSTTYPE != x86_64 ]] ||
  build_packages+=(binutils-aarch64-linux-gnu libc6-dev-arm64-cross libstdc++-12-dev-arm64-cross
    qemu-user)

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

install_packages() {
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "dev: installing ${missing[*]}"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    "${missing[@]}"
}

# Unpacks Debian's source packages into folder $1, leaving the system's package lists alone.
fetch_sources() {
  local folder=$1 mirror
  shift
  mkdir -p "$folder/lists/partial"
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' |
    awk '$2 == "bookworm" && !found++ { print $1 }')
  echo "deb-src $mirror bookworm main" >"$folder/sources.list"
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$folder/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$folder/lists" -o "Dir::Cache=$folder" -o APT::Sandbox::User=root)
  "${apt[@]}" update
  (cd "$folder" && "${apt[@]}" source "$@" >/dev/null)
}

# Debian's binary packages of Abseil and fmt cannot be linked statically into a shared library.
build_dependencies() {
  [[ ! -e $dependency_prefix/ready ]] || return 0
  echo "dev: building Abseil and fmt into $dependency_prefix"
  local work source
  work=$(mktemp -d)
  fetch_sources "$work" abseil fmtlib
  # Debian turns off Abseil's use of std::string_view and std::optional.
  sed -i -E 's/^(#define ABSL_OPTION_USE_STD_[A-Z_]+) .*/\1 1/' "$work"/abseil-*/absl/base/options.h
  for source in "$work"/abseil-*/ "$work"/fmtlib-*/; do
    cmake -S "$source" -B "$source/out" -G Ninja -Wno-dev --no-warn-unused-cli \
      -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE='-O2 -DNDEBUG -w' \
      -DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_CXX_STANDARD=20 \
      -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DCMAKE_CXX_VISIBILITY_PRESET=hidden \
      -DCMAKE_INSTALL_PREFIX="$dependency_prefix" -DBUILD_TESTING=OFF -DFMT_TEST=OFF -DFMT_DOC=OFF \
      >/dev/null
    cmake --build "$source/out" --target install >/dev/null
  done
  rm -rf "$work"
  touch "$dependency_prefix/ready"
}

# Installs the remaining arguments from conda-forge into $tools/$1.
install_from_conda() {
  local prefix=$tools/$1
  shift
  [[ ! -e $prefix/conda-meta/history ]] || return 0
  type micromamba &>/dev/null || { echo "dev: install micromamba, to get $*" >&2 && return 1; }
  echo "dev: installing $* into $prefix"
  micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$@"
}

# The oldest C library that the packages run on.
old_glibc=2.28
old_sysroot=$tools/glibc/$HOSTTYPE-conda-linux-gnu/sysroot
install_old_glibc() {
  install_from_conda glibc "sysroot_linux-${HOSTTYPE#x86_}=$old_glibc"
}

set_up() {
  install_packages "${build_packages[@]}"
  build_dependencies
}
