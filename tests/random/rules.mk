# Random shaders, whose results the generator computes. `make test-random SEED=1000 COUNT=20000` runs others.

SEED ?= $(if $(filter sanitize,$(MODE)),100,0)
COUNT ?= 100
TEST_SUITES += test-random

.PHONY: test-random
test-random: $(BUILD)/kiln build/tools/run-vulkan
	@rm -rf $(BUILD)/random
	@python3 tests/random/generate.py $(BUILD)/random $(SEED) $(COUNT)
	@python3 tests/runner/run.py $(BUILD)/random
