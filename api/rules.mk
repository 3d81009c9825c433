# The kiln command, and the library of what it shares with kilnd.

API_OBJECTS := $(call objects,$(filter-out api/cli/main.c api/cli/late_start.c,$(call sources,api)))

# Start-up is most of a small compile: every shared library and every relocation adds to it.
API_LIBRARIES := -Wl,-Bstatic -ljansson -lnettle -Wl,-Bdynamic $(SPIRV_LIBRARIES) -pthread

all: $(BUILD)/kiln

$(BUILD)/libkiln-api.a: $(API_OBJECTS)
	@rm -f $@
	$(AR) rcs $@ $^

# This is for GNU ld and glibc. With LATE_START= the command is linked plainly, and only starts more slowly.
LATE_FUNCTIONS := spvContextCreate spirv_run_optimizer acos asin atan cos sin tan exp exp2 log log2 sqrt atan2 pow
LATE_START ?= $(BUILD)/objects/api/cli/late_start.o -Wl,-T,api/cli/late_start.ld $(LATE_FUNCTIONS:%=-Wl,--wrap=%)

$(BUILD)/kiln: $(BUILD)/objects/api/cli/main.o $(BUILD)/libkiln-api.a $(BUILD)/libkiln.a $(filter %.o,$(LATE_START))
	$(CC) $(KILN_CFLAGS) $(CFLAGS) -no-pie -Wl,--gc-sections,--as-needed $(LDFLAGS) $< $(LATE_START) $(filter %.a,$^) \
		$(API_LIBRARIES) -o $@
