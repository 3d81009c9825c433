# kilnd, with its web page built in.

DAEMON_OBJECTS := $(call objects,$(call sources,daemon cache)) $(GENERATED)/web_assets.o
DAEMON_LIBRARIES := -lmicrohttpd -lsqlite3 -lseccomp -ljansson -lnettle $(SPIRV_LIBRARIES) -pthread

# Debian's libjs-codemirror and libjs-chart.js.
JAVASCRIPT ?= /usr/share/javascript
WEB_FILES := $(wildcard daemon/web/*.html daemon/web/*.css daemon/web/*.js) \
	$(addprefix $(JAVASCRIPT)/,codemirror/lib/codemirror.js codemirror/lib/codemirror.css \
		codemirror/mode/clike/clike.js chart.js/chart.min.js)
SYSTEM_PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)


all: $(BUILD)/kilnd

# Unlike core/ and api/, the daemon is for Linux.
$(call objects,$(call sources,daemon)): private KILN_CPPFLAGS += -D_GNU_SOURCE

$(GENERATED)/web_assets.c: daemon/tools/embed.py api/openapi.yaml $(WEB_FILES)
	$(SYSTEM_PYTHON) daemon/tools/embed.py $@ api/openapi.yaml $(WEB_FILES)

$(GENERATED)/web_assets.o: $(GENERATED)/web_assets.c
	$(CC) -I. $(CFLAGS) -c $< -o $@

$(BUILD)/kilnd: $(DAEMON_OBJECTS) $(BUILD)/libkiln-api.a $(BUILD)/libkiln.a
	$(CC) $(KILN_CFLAGS) $(CFLAGS) -Wl,--gc-sections,--as-needed $(LDFLAGS) $^ $(DAEMON_LIBRARIES) -o $@
