# Kernels are translated both ways and run on PoCL.

TEST_SUITES += test-kernels
BENCHMARKS += bench-kernels
FUZZ_SEEDS_kernel_text := tests/kernels/ir tests/kernels/inputs
FUZZ_SEEDS_kernel_bitcode := build/kernel-seeds/bitcode
FUZZ_SEEDS_kernel_spirv := build/kernel-seeds/spirv

.PHONY: test-kernels bench-kernels
test-kernels: $(BUILD)/kiln
	@cd tests/kernels && python3 -m unittest $(KERNELS)

bench-kernels: $(BUILD)/kiln
	@PYTHONPATH=tests/bench python3 tests/kernels/bench.py

fuzz-kernel_bitcode fuzz-kernel_spirv: build/kernel-seeds
build/kernel-seeds: $(wildcard tests/kernels/*/*.ll tests/kernels/*/*.cl)
	@$(MAKE) -s MODE=debug CC=cc build/debug/kiln
	@KILN=$(abspath build/debug/kiln) python3 tests/kernels/seeds.py $@
