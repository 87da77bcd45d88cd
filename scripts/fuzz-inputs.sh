#!/usr/bin/env bash
# Runs libFuzzer on each target that is named, or on all, under ASan and UBSan. Arguments that
# start with a dash go to libFuzzer: -max_total_time=60 shortens each run from ten minutes.
# Corpora grow in build-address/fuzz, where an input that fails is left too.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/setup.sh

targets=()
flags=()
for argument in "$@"; do
  if [[ $argument == -* ]]; then flags+=("$argument"); else targets+=("$argument"); fi
done
((${#targets[@]})) || targets=(text bytecode onnx npy executable api)

set_up
install_packages libclang-rt-22-dev
[[ -e build-address/build.ninja ]] || cmake --preset address
cmake --build --preset address --parallel "$(nproc)" --target jitc_command "${targets[@]/%/_fuzzer}"

# LLVM and Abseil are not instrumented, so their containers' annotations would be incomplete.
export ASAN_OPTIONS=allow_user_poisoning=0:allocator_may_return_null=1
work=build-address/fuzz
mkdir -p "$work"/{text,bytecode,onnx}

cp test/formats/stablehlo/fixtures/*.mlir test/compiler/cache/*.mlir bench/gpu/programs/*.mlir "$work/text"
cp test/formats/stablehlo/fixtures/*.{mlirbc,jaxexport} "$work/bytecode"
for module in test/fuzz/corpus/text/ops_*.mlir; do
  build-address/bin/jitc ir "$module" --stage input --format bytecode >"$work/bytecode/${module##*/}bc"
done
for model in /usr/share/libonnx-testdata/data/node/*/model.onnx; do
  cp "$model" "$work/onnx/$(basename "${model%/*}")"
done
# The words that the readers know.
grep -rohE '"[a-zA-Z0-9_.#]{2,60}"' lib/formats lib/graph tools/npy.cc | sort -u >"$work/words"

for target in "${targets[@]}"; do
  mkdir -p "$work/$target"
  seeds=("$work/$target")
  [[ ! -d test/fuzz/corpus/$target ]] || seeds+=("test/fuzz/corpus/$target")
  "build-address/bin/${target}_fuzzer" -max_total_time=600 -max_len=4096 -len_control=10 -timeout=20 \
    -dict="$work/words" -artifact_prefix="$work/$target-" "${flags[@]}" "${seeds[@]}"
done
