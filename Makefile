# `make` builds build/kiln and build/kilnd. Each folder's rules.mk adds what only it needs.
#
#   make run     installs what the build needs, builds, and starts the service
#   make test    installs what the tests need, and runs them on a release and a sanitized build
#   make bench   measures Kiln beside the other compilers on this machine
#   make lint    checks formatting, and runs clang-tidy and tsc; `make tidy FILES=...` tidies a few files
#
#   MODE=release   optimized (the default)
#   MODE=debug     unoptimized, and verifies the IR after each pass
#   MODE=sanitize  the same, under AddressSanitizer and UBSan
#   MODE=fuzz      that again with libFuzzer's coverage, for `make fuzz`

MODE ?= release
BUILD ?= $(if $(filter release,$(MODE)),build,build/$(MODE))
GENERATED := $(BUILD)/generated

FLAGS_release := -O2 -ffunction-sections -fdata-sections
FLAGS_debug := -O0 -g1 -DKILN_VERIFY
FLAGS_sanitize := -O1 -g1 -DKILN_VERIFY -fsanitize=address,undefined -fno-sanitize-recover=all
FLAGS_fuzz := $(FLAGS_sanitize) -fsanitize=fuzzer-no-link -Wno-error
KILN_CPPFLAGS := -I. -I$(GENERATED) -D_POSIX_C_SOURCE=200809L
KILN_CFLAGS := -std=c17 -Wall -Wextra -Werror -ffp-contract=off $(FLAGS_$(MODE))

sources = $(sort $(shell find $(1) -name '*.c' -not -path '*/tools/*' 2>/dev/null))
objects = $(patsubst %.c,$(BUILD)/objects/%.o,$(1))

CORE_OBJECTS := $(call objects,$(call sources,core))
GENERATED_HEADERS :=

JOBS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

.PHONY: all run test lint tidy format clean
all: $(BUILD)/libkiln.a

include $(wildcard core/rules.mk core/*/rules.mk api/rules.mk cache/rules.mk daemon/rules.mk deploy/rules.mk \
	tests/rules.mk tests/*/rules.mk)

$(BUILD)/objects/%.o: %.c | $(GENERATED_HEADERS)
	@mkdir -p $(@D)
	$(CC) $(KILN_CPPFLAGS) $(CPPFLAGS) $(KILN_CFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/libkiln.a: $(CORE_OBJECTS)
	@rm -f $@
	$(AR) rcs $@ $^

test-programs: $(TEST_PROGRAMS)

LISTEN ?= 127.0.0.1:7433
run:
	@deploy/install-dependencies build
	@$(MAKE) -s $(JOBS) all
	@printf '\nCompile a shader, from this folder in another terminal:\n\n  %s %s\n\n' \
		"curl --fail-with-body --data-binary @examples/blur.slang -H 'Accept: application/octet-stream'" \
		"'http://$(LISTEN)/v1/compile?input=blur.slang&target=spirv' -o blur.spv"
	@exec $(BUILD)/kilnd --listen $(LISTEN)

test:
	@deploy/install-dependencies test
	@python3 tests/runner/tally.py $(foreach mode,release sanitize,'$(MAKE) -s $(JOBS) MODE=$(mode) check')

SOURCE_FOLDERS := api cache core daemon tests
C_FILES = $(shell find $(SOURCE_FOLDERS) -name '*.[ch]' -o -name '*.cpp')
PAGE_SCRIPTS = $(shell find daemon -name '*.js')
KILN_TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/kiln/tools
NPM_PROGRAMS = $(KILN_TOOLS)/npm/node_modules/.bin
FILES ?= $(C_FILES)

lint:
	@deploy/install-dependencies lint
	@clang-format --dry-run --Werror $(C_FILES)
	@$(MAKE) -s tidy
	@REDOCLY_TELEMETRY=off REDOCLY_SUPPRESS_UPDATE_NOTICE=true $(NPM_PROGRAMS)/redocly lint api/openapi.yaml
	@$(NPM_PROGRAMS)/tsc --noEmit --allowJs --checkJs --strict --target es2022 --module es2022 $(PAGE_SCRIPTS)

tidy: $(GENERATED_HEADERS)
	@printf '%s\n' $(filter %.c,$(FILES)) | xargs -r -P $(shell nproc) -n 8 sh -c \
		'clang-tidy --quiet "$$@" -- $(KILN_CPPFLAGS) -std=c17 -D_GNU_SOURCE -DKILN_VERIFY -fno-caret-diagnostics' tidy

format:
	@clang-format -i $(C_FILES)

clean:
	rm -rf build

-include $(shell find $(BUILD)/objects -name '*.d' 2>/dev/null)
