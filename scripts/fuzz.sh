#!/usr/bin/env bash
# ./dev fuzz [--target cpu|cpu:ARCH|cuda] [--graphs N | --minutes M] [--first-seed S] [--jobs J]
# The target cuda is the simulator; build/bin/random_graphs by itself uses the real driver.
set -euo pipefail

./dev build random_graphs
LD_LIBRARY_PATH=build/cudasim exec build/bin/random_graphs "$@"
