# `make` builds build/kiln and build/kilnd. Each folder's rules.mk adds what only it needs.
#   MODE=release   optimized (the default)
#   MODE=debug     unoptimized, and verifies the IR after each pass
#   MODE=sanitize  the same, under AddressSanitizer and UBSan

MODE ?= release
BUILD ?= $(if $(filter release,$(MODE)),build,build/$(MODE))
GENERATED := $(BUILD)/generated

FLAGS_release := -O2
FLAGS_debug := -O0 -g1 -DKILN_VERIFY
FLAGS_sanitize := -O1 -g1 -DKILN_VERIFY -fsanitize=address,undefined -fno-sanitize-recover=all
KILN_CPPFLAGS := -I. -I$(GENERATED) -D_POSIX_C_SOURCE=200809L
KILN_CFLAGS := -std=c17 -Wall -Wextra -Werror -ffp-contract=off $(FLAGS_$(MODE))

sources = $(sort $(shell find $(1) -name '*.c' -not -path '*/tools/*' 2>/dev/null))
objects = $(patsubst %.c,$(BUILD)/objects/%.o,$(1))

CORE_OBJECTS := $(call objects,$(call sources,core))
GENERATED_HEADERS :=

.PHONY: all clean
all: $(BUILD)/libkiln.a

include $(wildcard core/rules.mk core/*/rules.mk api/rules.mk cache/rules.mk daemon/rules.mk deploy/rules.mk \
	tests/rules.mk tests/*/rules.mk)

$(BUILD)/objects/%.o: %.c | $(GENERATED_HEADERS)
	@mkdir -p $(@D)
	$(CC) $(KILN_CPPFLAGS) $(CPPFLAGS) $(KILN_CFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/libkiln.a: $(CORE_OBJECTS)
	@rm -f $@
	$(AR) rcs $@ $^

clean:
	rm -rf build

-include $(shell find $(BUILD)/objects -name '*.d' 2>/dev/null)
