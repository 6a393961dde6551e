#!/bin/sh
# A batch that is short enough for the sanitizers; //tests/run:suite has a longer one. Failing programs are left among
# the test's outputs.
exec "$1" --seed=1000000 --count=30 --jobs=2 --reduce=0 --out="$TEST_UNDECLARED_OUTPUTS_DIR"
