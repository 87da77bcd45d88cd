#!/usr/bin/env bash
# Compares the C API with its baseline, and fails on anything but an addition. With --record it
# then makes the API as it is now the baseline.
#
# The library has no debug information, so the types come from a stub that defines every function
# of the headers. The test `exports` checks that the library exports exactly those.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/setup.sh
install_packages abigail-tools clang-22 lld-22

baseline=test/abi/baseline.xml
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

write_stub() {
  local api
  api=$(clang-22 -E -P -Iinclude include/jitc/jitc.h | tr '\n' ' ')
  echo '#include "jitc/jitc.h"'
  grep -oP 'extern \K[^;]*\bjitc_\w+\([^;]*' <<<"$api" | sed 's/$/ { __builtin_trap(); }/'
  # No function's type mentions the constants, so one is added that does.
  echo 'enum constants {'
  grep -oP '\bJITC_\w+(?= =)' <<<"$api" | sort | sed 's/.*/VALUE_OF_& = &,/'
  echo '}; void jitc_constants(enum constants all) {}'
}

write_stub >"$work/stub.c"
sed '0,/global:/s//& jitc_constants;/' capi/exports.map >"$work/exports.map"
clang-22 -gdwarf-4 -shared -fPIC -fuse-ld=lld -Iinclude -Wl,--version-script="$work/exports.map" \
  -o "$work/libjitc.so" "$work/stub.c"
abidw --no-architecture --no-corpus-path --no-comp-dir-path --no-elf-needed --no-show-locs \
  --no-parameter-names --short-locs --type-id-style hash --out-file "$work/now.xml" "$work/libjitc.so"
abidiff --no-added-syms "$baseline" "$work/now.xml"
if [[ ${1:-} == --record ]]; then cp "$work/now.xml" "$baseline"; fi
echo "abi: nothing removed or changed"
