# `make bench` prints its tables; `make bench BENCH=--write` also puts them in docs/performance.md.
# Other folders add the targets of their own benchmarks to BENCHMARKS.

.PHONY: bench
bench:
	@deploy/install-dependencies bench
	@$(MAKE) -s $(JOBS) all
	@$(SERVICE_PYTHON) tests/bench/bench.py $(BENCH)
	@$(foreach benchmark,$(BENCHMARKS),$(MAKE) -s $(benchmark) &&) true

# How fast Kiln's modules run, beside a peer's. See docs/output.md.
BENCHMARKS += bench-compute

.PHONY: bench-compute
bench-compute: $(BUILD)/kiln $(VULKAN_RUNNER)
	@python3 tests/bench/compute/run.py $(filter --write,$(BENCH))
