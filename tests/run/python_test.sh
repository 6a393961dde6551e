#!/bin/sh
# Runs a Python test module under Bazel.
exec python3 -B "$@"
