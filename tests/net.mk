# Fuzzing, the soak and the network benchmark.

CI_EXTRAS += fuzz
CI_BACKGROUND += build-fuzzers
BENCHES += bench-network bench-first-visit

test-system/haproxy: need-haproxy

# ---- Fuzzing: `make fuzz` is short and seeded; FUZZ_FLAGS=-max_total_time=600 explores ----------

FUZZ_TARGETS := $(basename $(notdir $(wildcard tests/fuzz/*.c)))
FUZZ_FLAGS ?= -seed=1 -runs=5000 -max_total_time=3
FUZZED := $(call variant,fuzz) CC=clang CFLAGS='-O1 -g1 -fsanitize=fuzzer-no-link $(SANITIZERS)'

build-fuzzers: need-fuzz $(ASSETS)
	@$(MAKE) $(EACH) $(FUZZED) $(FUZZ_TARGETS:%=$(BUILD)/fuzz/tests/fuzz/%)

fuzz: build-fuzzers
	@$(MAKE) $(EACH) $(FUZZED) $(addprefix fuzz/,$(or $(ONLY),$(FUZZ_TARGETS)))

$(FUZZ_TARGETS:%=$(BUILD)/tests/fuzz/%): %: %.o $(BUILD)/tests/support/fake_net.o $(BUILD)/all.a
	$(Q)$(LINK) -fsanitize=fuzzer $^ $(LIBS) -o $@

$(FUZZ_TARGETS:%=fuzz/%): fuzz/%: $(BUILD)/tests/fuzz/%
	$(SUITE) tests/fuzz/run $(BUILD) $* $(FUZZ_FLAGS)

# ---- The soak: a plain and a sanitized server side by side --------------------------------------

SOAK_SECONDS ?= 600

soak: all need-python3
	@$(MAKE) $(SANITIZED) all
	$(Q)$(PYTHON) tests/system/soak.py --seconds $(SOAK_SECONDS) \
		--sanitized $(abspath $(BUILD)/sanitize/carom)

# ---- The benchmark: ROWS='rooms capacity' runs only those -----------------------------------------

NETWORK_BENCH := tests/bench/network

$(BUILD)/$(NETWORK_BENCH)/epoll_server: %: %.o $(BUILD)/protocol/digest.o
	$(Q)$(LINK) $^ -lnettle -lm -o $@

$(NETWORK_BENCH)/node_modules/.package-lock.json: $(NETWORK_BENCH)/package-lock.json | need-npm
	$(call say,npm,$(NETWORK_BENCH)) cd $(NETWORK_BENCH) && npm ci --ignore-scripts --no-audit \
		--no-fund --loglevel=error >/dev/null

bench-network: all $(BUILD)/$(NETWORK_BENCH)/epoll_server \
		$(NETWORK_BENCH)/node_modules/.package-lock.json
	$(Q)$(PYTHON) $(NETWORK_BENCH)/run.py --epoll $(BUILD)/$(NETWORK_BENCH)/epoll_server $(ROWS)

# ---- A first visit over a slow link: AGAINST=path/to/carom measures another build too -----------

bench-first-visit: all $(NODE_MODULES) need-node need-chromium
	$(Q)CHROMIUM="$$(.make/deps browser)" node tests/browser/first-visit.js $(AGAINST)

.PHONY: bench-first-visit build-fuzzers fuzz $(FUZZ_TARGETS:%=fuzz/%) soak bench-network
