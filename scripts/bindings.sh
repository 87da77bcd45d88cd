#!/usr/bin/env bash
# `./dev test-bindings` and `./dev generate-bindings`. Sourced by ./dev.
# Each language has three functions:
#   set_up_LANGUAGE          installs what is missing
#   test_LANGUAGE            runs in the checkout, on build/lib and the CUDA simulator
#   test_installed_LANGUAGE  runs in an empty folder, on the unpacked package and a git URL, $1,
#                            and leaves a project there in which the manual's examples then run

languages=(python rust go julia)

set_up_python() {
  local venv=$tools/python requirements=bindings/python/requirements-dev.txt
  if ! cmp -s "$requirements" "$venv/requirements.txt"; then
    install_packages python3-venv
    echo "dev: installing the packages in $requirements into $venv"
    /usr/bin/python3 -m venv "$venv"
    "$venv/bin/pip" install --quiet --no-compile --requirement "$requirements"
    cp "$requirements" "$venv/requirements.txt"
  fi
  PATH=$venv/bin:$PATH
}

test_python() {
  ruff format --quiet --check
  ruff check --quiet
  mypy
  PYTHONPATH=bindings/python pytest --quiet -p no:cacheprovider bindings/python/tests
}

test_installed_python() {
  JITC_PREFIX=$work/package pip install --quiet --no-deps --no-build-isolation --target . \
    "git+$1#subdirectory=bindings/python"
}

set_up_rust() {
  # Debian's plain rustc is too old for the 2024 edition.
  { cargo clippy --version && cargo fmt --version && [[ $(rustc --help -v) == *2024* ]]; } \
    &>/dev/null || install_packages cargo-web rust-web-clippy rustc-web rustfmt-web
}

test_rust() (
  export CARGO_TARGET_DIR=$PWD/build/bindings/rust RUSTDOCFLAGS=-Dwarnings
  cd bindings/rust
  cargo fmt --all --check
  cargo clippy --quiet --locked --workspace --all-targets -- -Dwarnings
  cargo doc --quiet --workspace --no-deps
  cargo test --quiet --workspace
)

test_installed_rust() {
  export CARGO_HOME=$PWD/.cargo
  cargo init --quiet --vcs none --name user
  cargo add --quiet jitc --git "$1"
  cp "$checkout/bindings/rust/examples/option_pricing.rs" src/main.rs
  cargo run --quiet
}

# Puts command $1 on the PATH from the conda-forge package $2, unless `$3...` finds a usable one.
# Debian 12 has no Julia, and too old a Go.
install_toolchain() {
  local command=$1 package=$2
  shift 2
  "$@" &>/dev/null && return
  install_from_conda "$command" "$package"
  PATH=$tools/$command/bin:$PATH
}

set_up_go() {
  install_packages gcc pkgconf
  export GOTOOLCHAIN=local CGO_ENABLED=1
  install_toolchain go 'go-nocgo>=1.24' go -C bindings/go list -m
}

test_go() (
  cmake --install build --prefix build/bindings/go >/dev/null
  export CC=gcc PKG_CONFIG_PATH=$PWD/build/bindings/go/lib/pkgconfig GOEXPERIMENT=cgocheck2
  cd bindings/go
  gofmt -d . | diff /dev/null -
  go vet -race ./...
  go test -race -count=1 ./...
)

test_installed_go() {
  # Go insists on a host's name, which git then maps to the local repository.
  export CC=gcc GOPRIVATE=example.invalid GOMODCACHE=$PWD/../go-modules GOEXPERIMENT=cgocheck2 \
    GOFLAGS='-modcacherw -race' GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=url.$1.insteadOf \
    GIT_CONFIG_VALUE_0=https://example.invalid/jitc
  cp "$checkout"/bindings/go/examples/scoring/*.{go,mlir} .
  go mod init user
  go mod edit -replace jitc=example.invalid/jitc.git/bindings/go@main
  go mod tidy
  go test -vet=off .
}

set_up_julia() {
  install_toolchain julia 'julia>=1.12' julia -e 'exit(VERSION < v"1.12")'
}

# The tests spend their time in Julia's compiler unless it is held back.
run_julia() {
  julia --startup-file=no --optimize=0 --compile=min --depwarn=error --warn-overwrite=yes "$@"
}

test_julia() {
  run_julia --project=bindings/julia bindings/julia/test/runtests.jl
}

test_installed_julia() {
  export JULIA_DEPOT_PATH=$PWD/depot: JULIA_PKG_OFFLINE=true JULIA_PKG_SERVER=
  run_julia --project=. -e 'using Pkg
    empty!(Pkg.Registry.DEFAULT_REGISTRIES)  # The package needs only the standard library.
    Pkg.add(url = ARGS[1], subdir = "bindings/julia")' "$1"
  run_julia --project=. "$checkout/bindings/julia/examples/nbody.jl"
}

test_installed() (
  local language archives=(build/dist/*.tar.xz)
  [[ ${archives[0]} -nt build/lib/libjitc.so ]] || scripts/package.sh
  source test/package/stage.sh

  unset JITC_LIB_DIR LD_LIBRARY_PATH
  export PKG_CONFIG_PATH=$work/package/lib/pkgconfig PATH=$work/package/bin:$PATH
  for language in "$@"; do
    echo "dev: using the package from $language"
    mkdir "$work/$language"
    (
      cd "$work/$language"
      "test_installed_$language" "$repository_url"
      cmake -DLANGUAGES="$language" -DSOURCE_DIR="$checkout" -DWORK_DIR="$PWD" \
        -P "$checkout/test/check_docs.cmake"
    )
  done
)

generate_bindings() {
  local language
  set_up_python
  (($#)) || set -- "${languages[@]}"
  for language in "$@"; do
    "set_up_$language"
    python3 bindings/generate.py "$language"
  done
}

test_bindings() {
  local language
  set_up_python
  (($#)) || set -- "${languages[@]}"
  for language in "$@"; do
    echo "dev: testing the $language binding"
    "set_up_$language"
    python3 bindings/generate.py --check "$language"
    JITC_LIB_DIR=$PWD/build/lib LD_LIBRARY_PATH=$PWD/build/lib:$PWD/build/cudasim "test_$language"
  done
  test_installed "$@"
}
