#!/usr/bin/env bash
# ./dev bench
set -euo pipefail
source scripts/setup.sh

./dev build jitc_command launch_overhead
python=$dependency_prefix/../jax/bin/python
if ! "$python" -c 'import jax' 2>/dev/null; then
  install_packages python3-venv
  echo "dev: installing JAX beside $dependency_prefix"
  python3 -m venv "${python%/bin/python}"
  "$python" -m pip install --quiet 'jax==0.10.2'
fi
build/bin/launch_overhead
"$python" bench/versus_xla.py "$@"
