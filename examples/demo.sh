#!/bin/sh
# Check, fix and undo a copy of the example workspace. Usage: demo.sh [EVOLVELINT]
set -eu
evolvelint=${1:-evolvelint}
original=$(cd "$(dirname "$0")/workspace" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -R "$original" "$scratch/workspace"
cd "$scratch/workspace"
# A checkout resets modification times, and stale temp files are known by theirs.
find temp -type f -exec touch -t 202601010000 {} +

step() {
    expected=$1
    shift
    printf '\n$ evolvelint %s\n' "$*"
    status=0
    "$evolvelint" "$@" || status=$?
    [ "$status" -eq "$expected" ] || { echo "expected exit status $expected, got $status" >&2; exit 1; }
}

step 1 check
step 0 --fix --level 1
step 0 undo
diff -r -x .evolvelint "$original" .
echo "Every byte is back."
