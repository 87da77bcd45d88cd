#!/usr/bin/env bash
# Runs test/jax, which holds the built library against the JAX that test/jax/requirements.txt names.
# Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/setup.sh
source scripts/bindings.sh

venv=$tools/jax
requirements=test/jax/requirements.txt
if ! cmp -s "$requirements" "$venv/requirements.txt"; then
  # Debian 12's Python is too old for JAX.
  install_toolchain python3.13 python=3.13 python3.13 -c 'import ensurepip'
  echo "dev: installing the packages in $requirements into $venv"
  python3.13 -m venv "$venv"
  "$venv/bin/pip" install --quiet --no-compile --requirement "$requirements"
  cp "$requirements" "$venv/requirements.txt"
fi

# Of the packages that XLA's makers publish, only TensorFlow's has PJRT's header.
header_package=tensorflow-cpu==2.22.1
headers=$tools/$header_package
if [[ ! -e $headers ]]; then
  echo "dev: taking PJRT's header from $header_package"
  install_packages unzip
  work=$(mktemp -d)
  "$venv/bin/pip" download --quiet --no-deps --no-cache-dir --only-binary :all: \
    --platform manylinux_2_27_x86_64 --dest "$work" "$header_package"
  unzip -q "$work"/*.whl 'tensorflow/include/xla/pjrt/c/*' -d "$work"
  mv "$work/tensorflow/include" "$headers"
  rm -r "$work"
fi

JITC_LIB_DIR=$PWD/build/lib PYTHONPATH=$PWD/bindings/python JAX_PLATFORMS=cpu,jitc \
  PJRT_INCLUDE_DIR=$headers \
  "$venv/bin/pytest" --quiet -p no:cacheprovider test/jax "$@"
