# `make fuzz` runs each libFuzzer target here under the sanitizers, and stops at a finding.
#   FUZZ=names    which targets (default: all)
#   SECONDS=N     for how long each
# FUZZ_SEEDS_name lists a target's seed folders. Its corpus and findings stay in build/fuzz/.

FUZZ ?= $(basename $(notdir $(wildcard tests/fuzz/*.c)))
SECONDS ?= 900
FUZZ_SEEDS_syntax_preprocess := tests/shaders/syntax
FUZZ_SEEDS_syntax_compile := tests/shaders examples

.PHONY: fuzz
.SECONDARY: $(call objects,$(wildcard tests/fuzz/*.c))

fuzz:
	@deploy/install-dependencies fuzz
	@$(MAKE) -s $(JOBS) MODE=fuzz CC=clang $(addprefix build/fuzz/tests/fuzz/,$(FUZZ))
	@$(MAKE) -s MODE=fuzz CC=clang $(addprefix fuzz-,$(FUZZ))

fuzz-%: $(BUILD)/tests/fuzz/%
	@mkdir -p $(BUILD)/corpus/$*
	$< -max_total_time=$(SECONDS) -max_len=8192 -timeout=20 -artifact_prefix=$(BUILD)/$*- $(BUILD)/corpus/$* $(FUZZ_SEEDS_$*)

$(BUILD)/tests/fuzz/%: $(BUILD)/objects/tests/fuzz/%.o $(UNIT_SUPPORT) $(BUILD)/libkiln-api.a $(BUILD)/libkiln.a
	@mkdir -p $(@D)
	$(CC) $(KILN_CFLAGS) -fsanitize=fuzzer $(LDFLAGS) $(filter %.o,$^) -Wl,--start-group $(filter %.a,$^) \
		-Wl,--end-group $(UNIT_LIBRARIES) $(API_LIBRARIES) -o $@
