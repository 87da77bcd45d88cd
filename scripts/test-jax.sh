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

JITC_LIB_DIR=$PWD/build/lib PYTHONPATH=bindings/python JAX_PLATFORMS=cpu \
  "$venv/bin/pytest" --quiet -p no:cacheprovider test/jax "$@"
