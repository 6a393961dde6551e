#!/bin/sh
# Failing programs are left among the test's outputs.
exec "$1" --seed=1 --count=200 --reduce=0 --out="$TEST_UNDECLARED_OUTPUTS_DIR"
