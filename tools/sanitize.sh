#!/usr/bin/env bash
# Runs the tests on a copy of the project built with Cython's bounds checks and AddressSanitizer. Linux and GCC.
# Usage: tools/sanitize.sh PYTHON [pytest's arguments]
set -euo pipefail
python=$1
shift
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT

cd "$(dirname "$0")/.."
tar -c --exclude='./.*' --exclude=./build --exclude=./output --exclude='*.so' --exclude=__pycache__ . | tar -x -C "$copy"
cd "$copy"
CC=gcc TIMEVEC_SANITIZE=1 "$python" setup.py --quiet build_ext --inplace

# Python is not built with the sanitizer, so its runtime is preloaded, and with it libstdc++, whose exceptions it
# intercepts. Python's own allocator would hide overruns of small blocks, and it frees little at exit.
LD_PRELOAD="$(gcc -print-file-name=libasan.so) $(gcc -print-file-name=libstdc++.so.6)" \
    ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 PYTHONMALLOC=malloc PYTHONPATH="$copy" \
    "$python" -m pytest --capture=sys "$@"
