# How well a player aims through a slow link. docs/web-client.md has the method.
BENCHES += bench-latency

bench-latency: all $(NODE_MODULES) need-node need-chromium
	$(Q)CHROMIUM="$$(.make/deps browser)" node tests/browser/latency.js

.PHONY: bench-latency
