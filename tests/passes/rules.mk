# The passes' tests: the *.ir files here, and random programs that an interpreter runs before and after.

PASS_TESTS := $(BUILD)/tests/passes/run

TEST_SUITES += test-passes
TEST_PROGRAMS += $(PASS_TESTS)

$(PASS_TESTS): $(call objects,$(wildcard tests/passes/*.c)) $(BUILD)/libkiln.a
	@mkdir -p $(@D)
	$(CC) $(KILN_CFLAGS) $(CFLAGS) $(LDFLAGS) $^ -lcmocka -o $@

.PHONY: test-passes
test-passes: $(PASS_TESTS)
	@$(PASS_TESTS) $(wildcard tests/passes/*.ir)
