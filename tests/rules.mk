# `make check` runs every suite against this MODE's build, and adds up the results.
#
# A suite is a target listed in TEST_SUITES. It prints cmocka's or unittest's report, or else a line with
# "N passed, N failed". What it needs built goes in TEST_PROGRAMS. KILN and KILND name the programs under test.

export KILN := $(abspath $(BUILD)/kiln)
export KILND := $(abspath $(BUILD)/kilnd)
export PYTHONDONTWRITEBYTECODE := 1

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c))
UNIT_SUPPORT := $(call objects,$(wildcard tests/unit/support/*.c))
VULKAN_RUNNER := build/tools/run-vulkan

TEST_SUITES += test-unit test-shaders
TEST_PROGRAMS += all $(UNIT_TESTS) $(VULKAN_RUNNER)

.PHONY: check test-programs test-unit test-shaders
.SECONDARY: $(call objects,$(wildcard tests/unit/*.c)) $(UNIT_SUPPORT)

check:
	@$(MAKE) --no-print-directory test-programs
	@python3 tests/runner/tally.py $(foreach suite,$(TEST_SUITES),'$(MAKE) -s $(suite)')

# A test of the cache or the daemon adds its libraries as prerequisites, and to UNIT_LIBRARIES.
$(BUILD)/tests/unit/%: $(BUILD)/objects/tests/unit/%.o $(UNIT_SUPPORT) $(BUILD)/libkiln-api.a $(BUILD)/libkiln.a
	@mkdir -p $(@D)
	$(CC) $(KILN_CFLAGS) $(CFLAGS) -Wl,--as-needed $(LDFLAGS) $(filter %.o,$^) -Wl,--start-group $(filter %.a,$^) \
		-Wl,--end-group -lcmocka $(UNIT_LIBRARIES) $(API_LIBRARIES) -o $@

test-unit: $(UNIT_TESTS)
	@status=0; for test in $^; do $$test || status=1; done; exit $$status

# It only drives the Vulkan driver, so one build serves every MODE.
$(VULKAN_RUNNER): $(wildcard tests/runner/vulkan/*)
	@mkdir -p $(@D)
	$(CC) $(KILN_CPPFLAGS) -std=c17 -Wall -Wextra -Werror $(filter %.c,$^) -lvulkan -o $@

SHADERS ?= tests/shaders
test-shaders: $(BUILD)/kiln $(VULKAN_RUNNER)
	@python3 tests/runner/run.py $(SHADERS)
