#!/bin/bash
# Each of the rule's outputs is what the command gives for its GPU and flags, and the sums come out right.
set -euo pipefail

is_what_isel_gives() { tools/isel -filetype=hsaco "${@:2}" -o - | cmp - "tests/bazel/$1"; }

for gpu in gfx803 gfx90a:xnack-; do
  for output in "kernels/${gpu/:/_}"/{row_sums,generated/sums}.hsaco; do
    is_what_isel_gives "$output" -mcpu=$gpu examples/row_sums.ll
    tools/gcnsim "tests/bazel/$output" examples/row_sums.json >/dev/null
  done
done

is_what_isel_gives unoptimised/gfx803/slot.hsaco -mcpu=gfx803 -O0 tests/bazel/slot.ll
! is_what_isel_gives unoptimised/gfx803/slot.hsaco -mcpu=gfx803 tests/bazel/slot.ll
