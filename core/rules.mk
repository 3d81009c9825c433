# The build id: a digest of the compiler's sources, the SPIR-V grammar and SPIRV-Tools' version.

CORE_FILES := $(sort $(shell find core -type f -not -name '.*' -not -name '*~' -not -name '*.pyc'))
GENERATED_HEADERS += $(GENERATED)/build_id.h

$(GENERATED)/build_id.h: $(CORE_FILES)
	@mkdir -p $(@D)
	@{ sha256sum $(CORE_FILES) && cat $(SPIRV_GRAMMARS)/spirv.core.grammar.json && \
		pkg-config --modversion SPIRV-Tools; } > $@.inputs
	@printf '#define KILN_BUILD_ID "%.64s"\n' "$$(sha256sum < $@.inputs)" > $@
