#!/usr/bin/env bash
# Links what ./dev has built to an old C library, and packs it into build/dist: a relocatable .tar.xz,
# a .deb and a wheel.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/setup.sh
source scripts/bindings.sh
install_packages xz-utils
install_old_glibc
set_up_python
umask 022

max_library_mib=50
version=$(sed -n 's/^Version: //p' build/jitc.pc)
name=jitc-$version-linux-$(uname -m)
stage=$PWD/build/stage
tree=$stage/$name
library=$tree/lib/libjitc.so.$version

# The notices of everything that is linked statically.
add_notices() {
  local to=$tree/share/doc/jitc/third-party kept=$dependency_prefix/notices
  if [[ ! -e $kept ]]; then
    fetch_sources "$stage/sources" abseil fmtlib
    install -D -m 644 "$stage"/sources/abseil-*/debian/copyright "$stage/notices/abseil"
    install -D -m 644 "$stage"/sources/fmtlib-*/LICENSE* "$stage/notices/fmt"
    mv "$stage/notices" "$kept"
  fi
  cp -r "$kept" "$to"
  cp /usr/share/doc/llvm-22-dev/copyright "$to/llvm"
  cp /usr/share/doc/libstdc++-12-dev/copyright "$to/libstdc++-and-libgcc"
  cp /usr/share/doc/libzstd-dev/copyright "$to/zstd"
  cp /usr/share/doc/zlib1g-dev/copyright "$to/zlib"
  cp /usr/share/common-licenses/{Apache-2.0,GPL-3} "$to" # The notices refer to these.
}

check_library() {
  local size
  size=$(stat -c %s "$library")
  echo "package: the library is $((size >> 20)) MiB"
  ((size < max_library_mib << 20)) || { echo "package: the limit is $max_library_mib MiB" && exit 1; }
  cmake -DLIBRARY="$library" -DHEADERS="$tree/include/jitc" -DNM=nm -P test/capi/check_exports.cmake
}

make_deb() {
  local root=$stage/deb
  mkdir -p "$root/DEBIAN"
  cp -al "$tree" "$root/usr"
  cp LICENSE "$root/usr/share/doc/jitc/copyright"
  echo 'activate-noawait ldconfig' >"$root/DEBIAN/triggers"
  cat >"$root/DEBIAN/control" <<END
Package: jitc
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: The jitc authors
Installed-Size: $(du -sk "$tree" | cut -f1)
Depends: libc6 (>= $old_glibc)
Suggests: libgloo0
Section: libs
Priority: optional
Description: embeddable JIT compiler for tensor programs
 The library, its C and C++ headers, and the jitc command.
END
  dpkg-deb --root-owner-group -Zxz -z1 --build "$root" build/dist >/dev/null
}

make_wheel() {
  cp -r bindings/python "$stage/python" # Building leaves files beside the sources.
  JITC_PREFIX=$tree pip wheel --quiet --no-deps --no-build-isolation --wheel-dir build/dist \
    --config-settings "--build-option=--plat-name=manylinux_${old_glibc/./_}_$HOSTTYPE" "$stage/python"
}

cmake --preset release -DJITC_SYSROOT="$old_sysroot" >/dev/null
cmake --build --preset release --parallel "$(nproc)" --target jitc_command jitc_static
rm -rf "$stage" build/dist
mkdir -p build/dist
cmake --install build --prefix "$tree" >/dev/null
cmake --install build --prefix "$tree" --component static >/dev/null
strip "$tree/bin/jitc" "$tree"/lib/{pjrt_*,libjitc_*}.so
# gdb finds compiled kernels through these two names. They are not exported.
strip --strip-all -K __jit_debug_descriptor -K __jit_debug_register_code "$library"
add_notices
check_library
tar -C "$stage" --owner=0 --group=0 --sort=name -c "$name" | xz -T0 -1 >"build/dist/$name.tar.xz"
make_deb
make_wheel
rm -rf "$stage"
du -h build/dist/*
