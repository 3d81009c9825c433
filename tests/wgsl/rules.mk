# Random programs, run on both targets.

TEST_SUITES += test-wgsl

.PHONY: test-wgsl
test-wgsl: $(BUILD)/kiln $(VULKAN_RUNNER)
	@python3 tests/wgsl/random_programs.py
