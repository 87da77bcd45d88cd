#!/usr/bin/env bash
# Builds and runs the tests under ASan with UBSan (`address`), under TSan (`thread`), or both.
# `quick` is the selection from `address` that CI runs.
# The presets of those names say which tests run; docs/embedding.md says why.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/setup.sh

(($#)) || set -- address thread
for preset; do
  [[ $preset == @(address|quick|thread) ]] ||
    { echo "usage: ./dev sanitize [address|quick|thread]" >&2 && exit 2; }
done

set_up
install_packages libclang-rt-22-dev
for preset; do
  cmake --preset "$preset"
  cmake --build --preset "$preset" --parallel "$(nproc)"
  ctest --preset "$preset" --parallel "$(nproc)"
done
