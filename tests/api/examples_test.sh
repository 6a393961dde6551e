#!/bin/bash
# Both examples check their own results against the host.
set -euo pipefail
frontend=examples/frontend/frontend
program=examples/frontend/huber.arrays

for gpu in gfx600 gfx803 gfx900 gfx942; do
  [[ $($frontend $program -mcpu=$gpu | grep -c ': right$') == 4 ]]
done
grep -q '; line 9: .*sqrt' <<<"$($frontend $program -explain)"
printf 'input x\nsum s = x + y' >"$TEST_TMPDIR/bad"
grep -q "line 2: 'y' is not defined" <<<"$($frontend "$TEST_TMPDIR/bad" 2>&1)"

output=$(python3 examples/jit.py api/libgcnisel.so gfx906)
[[ $(grep -c ': right, in' <<<"$output") == 2 ]]
grep -q '^jit.ll:2:.*error' <<<"$output"
