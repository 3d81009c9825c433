# The prelude's source and intrinsics, indexed by name.

PRELUDE_INPUTS := core/prelude/intrinsics.def $(sort $(wildcard core/prelude/*.slang))

GENERATED_HEADERS += $(GENERATED)/prelude_tables.h

$(GENERATED)/prelude_tables.h: core/prelude/tools/index_prelude.py $(PRELUDE_INPUTS)
	python3 $< $@ $(PRELUDE_INPUTS)
