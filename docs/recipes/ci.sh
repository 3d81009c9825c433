#!/bin/sh
# A CI job's shader step. The CI system's secrets set KILN_SERVER and KILN_TOKEN (scopes: compile read).
set -eu
export KILN_BASE_DIR="$PWD"

kiln build -p SPIRV -c shaders/shaders.cfg -o build/shaders --binaryBlob --WX --continue --compactProgress
kiln stats || true
