#!/usr/bin/env bash
# Fuzzes the readers with libFuzzer, AddressSanitizer and UBSan, from samples that nvcc builds.
# It also needs the packages in scripts/packages/ci.txt and aarch64.txt.
#
#   tests/binary/fuzz.sh [LIBFUZZER_OPTION...]     default: a short run with a fixed seed
#
# CXX names the clang++ to use. A failing input is left in build/fuzz.
set -euo pipefail
cd "$(dirname "$0")/../.."
build=build/fuzz
seeds=$build/seeds
programs=tests/cli/programs

cmake -S . -B $build -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=None \
  -DCMAKE_CXX_COMPILER="${CXX:-clang++}" -DCMAKE_CXX_SCAN_FOR_MODULES=OFF \
  -DCMAKE_CXX_FLAGS="-O1 -g1 -D_GLIBCXX_ASSERTIONS -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all" \
  -DCBANK_BUILD_CLI=ON -DCBANK_BUILD_TESTS=ON -DCBANK_WITH_CUDA=OFF
cmake --build $build --target cbank_fuzzer

rm -rf $seeds
mkdir -p $seeds $build/corpus
compile() { nvcc -std=c++17 -w "$@"; }
plain=(-Xcompiler=-fPIC -Xfatbin=-compress=false -arch=sm_90)
compile -ptx $programs/copies/reader.cu -o $seeds/reader.ptx
compile -cubin -arch=sm_75 $programs/copies/reader.cu -o $seeds/reader.cubin
compile -cubin -arch=sm_90 -rdc=true $programs/indices/main.cu -o $seeds/indices.cubin
compile -fatbin -Xfatbin=-compress-all $programs/reads/main.cu -o $seeds/reads.fatbin
compile -c -O2 "${plain[@]}" examples/faulty/amp.cu -o $seeds/amp.o
compile -c "${plain[@]}" examples/faulty/main.cu -o $seeds/main.o
compile -shared -cudart=none "${plain[@]}" $seeds/{amp,main}.o -o $seeds/faulty.so
compile -shared -cudart=none -rdc=true "${plain[@]}" $programs/linked/*.cu -o $seeds/linked.so
compile -c -O2 -g -lineinfo "${plain[@]}" $programs/entries/library.cu -o $seeds/entries.o
compile -shared -cudart=none $seeds/entries.o -o $seeds/entries.so
compile -c -O2 -ccbin aarch64-linux-gnu-g++ -target-dir "$(uname -m | sed s/aarch64/sbsa/)-linux" "${plain[@]}" \
  $programs/entries/library.cu -o $seeds/arm.o
aarch64-linux-gnu-g++ -shared -s $seeds/arm.o -o $seeds/arm.so
ar rcs $seeds/faulty.a $seeds/{amp,main}.o
ar rcsT $seeds/thin.a $seeds/amp.o
compile -fatbin "${plain[@]}" examples/faulty/amp.cu -o $seeds/amp.fatbin
python3 tests/binary/containers/samples.py $seeds/amp.fatbin
(
  cd $seeds
  python3 -m zipfile -c amp.whl amp.fatbin reader.ptx
  for ending in tar tar.gz tar.xz; do python3 -m tarfile -c amp.$ending amp.fatbin amp.whl; done
  echo 2.0 >debian-binary
  cp amp.tar data.tar
  ar rcS amp.deb debian-binary data.tar
)
echo '{"cbank_baseline": 1, "findings": [{"rule": "unused", "symbol": "x", "severity": "note"}]}' \
  >$seeds/baseline.json

(($#)) || set -- -seed=1 -runs=20000
# The limits allow one image of 1 GiB, and a buffer for it.
$build/tests/binary/cbank_fuzzer -timeout=20 -rss_limit_mb=4096 -malloc_limit_mb=1100 \
  -artifact_prefix=$build/ -verbosity=0 -print_funcs=0 -print_final_stats=1 "$@" $build/corpus $seeds
