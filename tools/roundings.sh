#!/usr/bin/env bash
# Runs tests as other x86-64 processors would round them. usage: roundings.sh [PYTEST ARGS...]
set -uo pipefail
cd "$(dirname "$0")/.."
(($#)) || set -- test/tracking test/harness test/runtime test/learning test/evaluation

kernels=(Prescott Nehalem Sandybridge)
grep -qw avx2 /proc/cpuinfo && kernels+=(Haswell)
grep -qw avx512f /proc/cpuinfo && kernels+=(SkylakeX)
status=0
for kernel in "${kernels[@]}"; do
  # compiled.py asks OpenCV what the processor has, so this also picks the plain loops.
  for without in "" AVX2,FMA3,AVX512-SKX; do
    echo "== $kernel${without:+ without $without}"
    OPENBLAS_CORETYPE=$kernel OPENCV_CPU_DISABLE=$without ./run test -q --tb=line "$@" || status=1
  done
done
exit $status
