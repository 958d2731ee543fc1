# The page through a slow link, and with many balls. docs/web-client.md has the methods.
BENCHES += bench-prediction bench-latency bench-frame-rate

bench-latency bench-frame-rate: bench-%: all $(NODE_MODULES) need-node need-chromium
	$(Q)CHROMIUM="$$(.make/deps browser)" node tests/browser/$*.js $(AGAINST)

# AGAINST names other builds of carom, to measure beside this one.
bench-prediction: all $(NODE_MODULES) need-node
	$(Q)node tests/bench/prediction.js $(AGAINST)

.PHONY: bench-prediction bench-latency bench-frame-rate
