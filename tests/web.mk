# The page through a slow link, and with many balls. docs/web-client.md has the methods.
BENCHES += bench-latency bench-frame-rate

bench-latency bench-frame-rate: bench-%: all $(NODE_MODULES) need-node need-chromium
	$(Q)CHROMIUM="$$(.make/deps browser)" node tests/browser/$*.js

.PHONY: bench-latency bench-frame-rate
