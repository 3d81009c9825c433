# Black-box tests of kiln and kilnd. TESTS=PATTERN picks some.

SERVICE_PYTHON = KILN_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests/service:tests/runner $(SYSTEM_PYTHON) -B

TEST_SUITES += test-service $(if $(and $(CI),$(filter release,$(MODE))),test-deploy)
BENCHMARKS += bench-service
FUZZ_SEEDS_service_request := tests/service/seeds

.PHONY: test-service test-deploy bench-service

test-service: $(BUILD)/kiln $(BUILD)/kilnd $(VULKAN_RUNNER)
	@$(SERVICE_PYTHON) -m unittest discover -s tests/service $(if $(TESTS),-k '$(TESTS)')

# These start HAProxy, an S3 store and a Kubernetes API server, and build the package.
test-deploy: $(BUILD)/kiln $(BUILD)/kilnd
	@deploy/install-dependencies deploy
	@$(SERVICE_PYTHON) -m unittest discover -s tests/service/deploy $(if $(TESTS),-k '$(TESTS)')

bench-service: $(BUILD)/kiln $(BUILD)/kilnd
	@$(SERVICE_PYTHON) tests/service/bench.py
