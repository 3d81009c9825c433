# Random shaders, whose results the generator computes. `make test-random SEED=1000 COUNT=20000` runs others.

SEED ?= $(if $(filter sanitize,$(MODE)),300,0)
COUNT ?= 300
# A symlink to Kiln is no peer.
PEERS ?= $(foreach found,$(shell command -v dxc),$(if $(filter %/kiln,$(realpath $(found))),,$(found)))
TEST_SUITES += test-random

# Each shader runs once, so lavapipe's time all goes to compiling it: its optimizer and threads are turned off.
.PHONY: test-random
test-random: $(BUILD)/kiln build/tools/run-vulkan
	@rm -rf $(BUILD)/random
	@python3 tests/random/generate.py $(BUILD)/random $(SEED) $(COUNT)
	@GALLIVM_PERF=nopt LP_NUM_THREADS=0 python3 tests/runner/run.py $(PEERS:%=--peer %) $(BUILD)/random
