# The kiln command, and the library of what it shares with kilnd.

API_OBJECTS := $(call objects,$(filter-out api/cli/main.c,$(call sources,api)))

# Start-up is most of a small compile: every shared library and every relocation adds to it.
API_LIBRARIES := -Wl,-Bstatic -ljansson -lnettle -Wl,-Bdynamic $(SPIRV_LIBRARIES) -pthread

all: $(BUILD)/kiln

$(BUILD)/libkiln-api.a: $(API_OBJECTS)
	@rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/kiln: $(BUILD)/objects/api/cli/main.o $(BUILD)/libkiln-api.a $(BUILD)/libkiln.a
	$(CC) $(KILN_CFLAGS) $(CFLAGS) -no-pie -Wl,--gc-sections,--as-needed $(LDFLAGS) $^ $(API_LIBRARIES) -o $@
