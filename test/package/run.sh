#!/usr/bin/env bash
# Builds and runs programs outside the checkout, in each way that a user can get jitc.
set -euo pipefail
cd "$(dirname "$0")/../.."
source scripts/setup.sh
source scripts/bindings.sh
set_up_rust
set_up_go
install_packages libabsl-dev libfmt-dev
install_from_conda conda 'llvmdev=22.1' libabseil fmt zlib zstd
source test/package/stage.sh
unset JITC_LIB_DIR LD_LIBRARY_PATH
export CC=clang-22 CXX=clang++-22

mkdir "$work/user"
cp -r test/package/CMakeLists.txt examples/{check.h,formula.c,ahead} "$work/user"
cd "$work"
echo 'func.func @main() -> tensor<3xi32> {
  %0 = stablehlo.iota dim = 0 : tensor<3xi32>
  return %0 : tensor<3xi32>
}' >iota.mlir

fail() {
  echo "test-package: $1" >&2 && exit 1
}

# The arguments are a command that stands for `jitc`.
check_command() {
  [[ $("$@" run iota.mlir) == *'[0, 1, 2]'* ]] || fail "$* is wrong"
}

check_classifier() {
  [[ $("$@") == '0.27 0.45 0.27' ]] || fail "$* is wrong"
}

check_stands_alone() {
  [[ $(readelf --dynamic "$1") != *NEEDED*@(libjitc|libstdc++)* ]] || fail "$1 needs more than libc"
}

through_cmake() {
  echo "The archive, through CMake: shared and static"
  cmake -S user -B found -G Ninja -DCMAKE_PREFIX_PATH="$work/package" >/dev/null
  cmake --build found >/dev/null
  found/app
  found/static_app >/dev/null
  check_stands_alone found/static_app
  diff <(nm -gj --defined-only package/lib/libjitc.a | grep -vE '^$|:$' | sort) \
    <(nm -Dj --defined-only package/lib/libjitc.so | sed -n 's/@.*//; /^jitc_/p' | sort)
  for notice in abseil fmt llvm zlib zstd libstdc++-and-libgcc; do
    grep -qi copyright "package/share/doc/jitc/third-party/$notice"
  done
}

through_pkg_config() {
  echo "The Debian package, through pkg-config"
  local flags
  dpkg-deb --extract "$checkout"/build/dist/*.deb deb
  read -ra flags <<<"$(PKG_CONFIG_LIBDIR=$work/deb/usr/lib/pkgconfig pkg-config --cflags --libs jitc)"
  $CC user/formula.c "${flags[@]}" -lm -o formula
  ./formula >/dev/null
  check_command deb/usr/bin/jitc
}

ahead_of_time() (
  echo "A model compiled ahead of time, in C, Rust and Go"
  PATH=$work/package/bin:$PATH
  cd user/ahead
  cmake -S c -B c/build -G Ninja -DCMAKE_PREFIX_PATH="$work/package" >/dev/null
  cmake --build c/build >/dev/null
  (cd rust && cargo fmt --check && cargo clippy --quiet -- -Dwarnings && cargo build --quiet)
  (cd go && export CC=gcc && gofmt -d . | diff /dev/null - && go generate && go vet && go build)
  for program in {c/build,rust/target/debug,go}/classifier; do
    check_classifier "$program"
    check_stands_alone "$program"
  done
)

on_old_glibc() {
  echo "The command, both libraries and a model, on glibc $old_glibc"
  local loader=("$old_sysroot/lib64/ld-$old_glibc.so" --library-path "$old_sysroot/lib64:package/lib")
  local gcc_dir
  gcc_dir=$(dirname "$($CC -print-libgcc-file-name)")
  local cc=("$CC" --sysroot="$old_sysroot" -B"$gcc_dir" -L"$gcc_dir" -static-libgcc -Ipackage/include)
  check_command "${loader[@]}" package/bin/jitc
  "${loader[@]}" --list package/lib/libjitc_python.so >/dev/null # It checks the symbols' versions.
  "${loader[@]}" --list package/lib/pjrt_c_api_jitc_plugin.so >/dev/null
  # An error is thrown and caught on the way.
  [[ $("${loader[@]}" package/bin/jitc run missing 2>&1) == *'error: '*missing* ]] || fail "no error"
  "${cc[@]}" user/formula.c package/lib/libjitc.a -lm -pthread -ldl -o old_static
  "${loader[@]}" ./old_static >/dev/null
  "${loader[@]}" package/bin/jitc aot user/ahead/classify.mlir --name classify --output-dir model
  "${cc[@]}" user/ahead/c/main.c -Imodel model/libclassify.a -lm -pthread -o old_classifier
  check_classifier "${loader[@]}" ./old_classifier
}

# Installs $2 into the new environment $1.
check_pip() {
  /usr/bin/python3 -m venv "$1"
  "$1/bin/pip" install --quiet --no-compile "$2"
  env -i "$1/bin/python" -c 'import jitc, numpy
double = jitc.jit(lambda x: x + x)
assert [double(numpy.arange(3)).tolist() for _ in range(3)] == [[0, 2, 4]] * 3
assert jitc._replay.Replay is not jitc._replay.NeverReplays, "the extension is missing"'
  env -i "$1/bin/python" -c 'import ctypes, importlib.util, jitc._library
assert importlib.util.find_spec("jax_plugins.jitc_plugin")
assert ctypes.CDLL(jitc._library.library_path("pjrt_c_api_jitc_plugin.so")).GetPjrtApi'
  check_command env -i "$1/bin/jitc"
}

through_pip() {
  echo "The wheel, through pip"
  check_pip from_wheel "$checkout"/build/dist/jitc-*-py3-none-manylinux_*.whl
}

# These two compile all of jitc, so they do without optimisation.
from_git_with_debian() {
  echo "A git URL, through pip, with Debian's LLVM, Abseil and fmt"
  CMAKE_ARGS='-GNinja -DCMAKE_BUILD_TYPE=None -DJITC_DEPENDENCY_PREFIX=/usr' \
    check_pip from_git "git+$repository_url#subdirectory=bindings/python"
}

from_git_with_conda() {
  echo "A git URL, through FetchContent, with conda-forge's LLVM and the project's Abseil and fmt"
  local flags="-fuse-ld=lld -L$tools/conda/lib -Wl,-rpath,$tools/conda/lib" # As conda sets LDFLAGS.
  cmake -S user -B fetched -G Ninja -DJITC_URL="$repository_url" -DCMAKE_PREFIX_PATH="$tools/conda" \
    -DCMAKE_EXE_LINKER_FLAGS="$flags" -DCMAKE_SHARED_LINKER_FLAGS="$flags" >/dev/null
  cmake --build fetched --parallel "$(nproc)" >build.log || { cat build.log && exit 1; }
  fetched/app >/dev/null
  check_classifier fetched/classifier
}

(($#)) || set -- through_cmake through_pkg_config ahead_of_time on_old_glibc through_pip \
  from_git_with_debian from_git_with_conda
for part; do "$part"; done
