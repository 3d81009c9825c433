# Black-box tests of kiln and kilnd. TESTS=PATTERN picks some.

SERVICE_PYTHON = KILN_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests/service:tests/runner $(SYSTEM_PYTHON) -B

TEST_SUITES += test-service $(if $(and $(CI),$(filter release,$(MODE))),test-deploy)
BENCHMARKS += bench-service
FUZZ_SEEDS_service_request := tests/service/seeds/requests
FUZZ_SEEDS_service_frames := tests/service/seeds/frames

$(BUILD)/tests/fuzz/service_frames: $(call objects,$(call sources,cache) \
	$(addprefix daemon/,results.c scheduler.c sources.c wire.c worker/pool.c worker/process.c))
$(BUILD)/tests/fuzz/service_frames: private UNIT_LIBRARIES += -lsqlite3 -Wl,--wrap=worker_start,--wrap=worker_stop

.PHONY: test-service test-deploy bench-service

test-service: $(BUILD)/kiln $(BUILD)/kilnd $(VULKAN_RUNNER)
	@$(SERVICE_PYTHON) -m unittest discover -s tests/service $(if $(TESTS),-k '$(TESTS)')

# These start HAProxy, an S3 store and a Kubernetes API server, and build the package.
test-deploy: $(BUILD)/kiln $(BUILD)/kilnd
	@deploy/install-dependencies deploy
	@$(SERVICE_PYTHON) -m unittest discover -s tests/service/deploy $(if $(TESTS),-k '$(TESTS)')

bench-service: $(BUILD)/kiln $(BUILD)/kilnd
	@$(SERVICE_PYTHON) tests/service/bench.py
