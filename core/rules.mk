# The build id: a digest of the compiler's sources, the SPIR-V grammar and SPIRV-Tools' version.

CORE_FILES := $(sort $(shell find core -type f -not -name '.*' -not -name '*~' -not -name '*.pyc'))
GENERATED_HEADERS += $(GENERATED)/build_id.h

$(GENERATED)/build_id.h: $(CORE_FILES)
	@mkdir -p $(@D)
	@{ sha256sum $(CORE_FILES) && cat $(SPIRV_GRAMMARS)/spirv.core.grammar.json && \
		pkg-config --modversion SPIRV-Tools; } > $@.inputs
	@printf '#define KILN_BUILD_ID "%.64s"\n' "$$(sha256sum < $@.inputs)" > $@

# Until every stage has landed.
$(BUILD)/objects/core/driver/pending.o: $(CORE_FILES)
$(BUILD)/objects/core/driver/pending.o: private KILN_CPPFLAGS += $(foreach stage,check_program lower_program passes_run layout_reflect layout_define_interface layout_resolve_resources wgsl_compile spirv_compile,$(if $(shell grep -lE '^[A-Za-z].*[ *]$(stage)[^a-z_]' $(filter-out core/driver/%,$(filter %.c,$(CORE_FILES)))),,-DPENDING_$(stage)))
$(BUILD)/objects/core/driver/pending.o: $(wildcard api/cli/llvm_spirv.c)
all: $(BUILD)/kiln
