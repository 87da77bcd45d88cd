#!/usr/bin/env bash
# ./dev bench: builds jitc, gives Python what the suite in bench/ needs, and runs it.
set -euo pipefail
source scripts/setup.sh

./dev build jitc_command >&2
venv=${dependency_prefix%/*}/jax
if ! cmp -s bench/requirements.txt "$venv/requirements.txt"; then
  install_packages python3-venv >&2
  echo "dev: installing the packages in bench/requirements.txt into $venv" >&2
  python3 -m venv "$venv"
  "$venv/bin/pip" install --quiet --requirement bench/requirements.txt
  cp bench/requirements.txt "$venv/requirements.txt"
fi
PYTHONPATH=$PWD/bindings/python JITC_LIB_DIR=$PWD/build/lib exec "$venv/bin/python" -m bench "$@"
