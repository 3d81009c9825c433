# The SPIR-V grammar's tables, and the bridge to SPIRV-Tools.

SPIRV_GRAMMARS ?= /usr/include/spirv/unified1
SPIRV_GENERATOR := core/spirv/tools/generate_grammar.py
SPIRV_SUPPLEMENT := core/spirv/tools/supplement.grammar.json

# Static, because loading a shared libstdc++ costs as much as a small compile.
SPIRV_LIBRARIES := -lSPIRV-Tools-opt -lSPIRV-Tools -Wl,-Bstatic -lstdc++ -Wl,-Bdynamic -static-libgcc -lm

GENERATED_HEADERS += $(GENERATED)/spirv_enums.h
CORE_OBJECTS += $(BUILD)/objects/core/spirv/optimizer.o

$(GENERATED)/spirv_enums.h: $(SPIRV_GENERATOR) $(SPIRV_SUPPLEMENT) $(SPIRV_GRAMMARS)/spirv.core.grammar.json
	python3 $(SPIRV_GENERATOR) $(SPIRV_GRAMMARS) $(SPIRV_SUPPLEMENT) $(GENERATED)

$(BUILD)/objects/core/spirv/optimizer.o: core/spirv/optimizer.cpp core/spirv/optimizer.h
	@mkdir -p $(@D)
	$(CXX) -I. $(CPPFLAGS) -std=c++17 -Wall -Wextra -Werror -Os $(CXXFLAGS) -c $< -o $@
