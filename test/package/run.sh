#!/usr/bin/env bash
# Builds and runs a C program outside the checkout, in each way that a user can get jitc.
set -euo pipefail
cd "$(dirname "$0")/../.."
source scripts/setup.sh
source scripts/bindings.sh
set_up_rust
set_up_go
source test/package/stage.sh
export CC=clang-22 CXX=clang++-22

mkdir "$work/user"
cp test/package/CMakeLists.txt examples/{check.h,formula.c} "$work/user"
cd "$work"

echo "The archive, through CMake"
cmake -S user -B found -G Ninja -DCMAKE_PREFIX_PATH="$work/package" >/dev/null
cmake --build found >/dev/null
found/app
for notice in abseil fmt llvm zlib zstd libstdc++-and-libgcc; do
  grep -qi copyright "package/share/doc/jitc/third-party/$notice"
done

echo "A model compiled ahead of time, in C, Rust and Go"
cp -r "$checkout/examples/ahead" .
(
  PATH=$work/package/bin:$PATH
  cmake -S ahead/c -B ahead/c/build -G Ninja -DCMAKE_PREFIX_PATH="$work/package" >/dev/null
  cmake --build ahead/c/build >/dev/null
  (cd ahead/rust && cargo fmt --check && cargo clippy --quiet -- -Dwarnings && cargo build --quiet)
  (cd ahead/go && export CC=gcc && gofmt -d . | diff /dev/null - && go generate && go vet && go build)
)
for program in ahead/{c/build,rust/target/debug,go}/classifier; do
  [[ $("$program") == '0.27 0.45 0.27' && $(ldd "$program") != *@(jitc|stdc++)* ]] ||
    { echo "$program is wrong, or needs more than the C library" && exit 1; }
done

echo "The Debian package, through pkg-config"
dpkg-deb --extract "$checkout"/build/dist/*.deb deb
read -ra flags <<<"$(PKG_CONFIG_LIBDIR=deb/usr/lib/pkgconfig pkg-config --cflags --libs jitc)"
$CC user/formula.c "${flags[@]}" -lm -o formula
LD_LIBRARY_PATH=deb/usr/lib ./formula
echo 'func.func @main() -> tensor<3xi32> {
  %0 = stablehlo.iota dim = 0 : tensor<3xi32>
  return %0 : tensor<3xi32>
}' >iota.mlir
deb/usr/bin/jitc run iota.mlir | grep '0.*1.*2'

echo "A git URL, through FetchContent"
cmake -S user -B fetched -G Ninja -DJITC_URL="$repository_url" >/dev/null
# Compiling all of jitc again would take minutes. One file is compiled and the checkout's objects
# stand in for the rest; the archiving and linking are the project's own.
own=_deps/jitc-build/capi/CMakeFiles/jitc_capi.dir/base.cc.o
ninja -C fetched "$own" >/dev/null
(cd "$checkout/build" && find "$PWD"/{lib,capi}/CMakeFiles -name '*.o') | while read -r object; do
  link=fetched/_deps/jitc-build${object#"$checkout/build"}
  [[ -e $link ]] || { mkdir -p "${link%/*}" && ln -s "$object" "$link"; }
done
(cd fetched && ninja -t commands app | grep -v -- ' -o _deps/[^ ]* -c ' | bash -e)
fetched/app
