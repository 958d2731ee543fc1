# The page through a slow link, and under a crowd. docs/web-client.md has the methods.
BENCHES += bench-latency bench-crowd

bench-latency bench-crowd: bench-%: all $(NODE_MODULES) need-node need-chromium
	$(Q)CHROMIUM="$$(.make/deps browser)" node tests/browser/$*.js

.PHONY: bench-latency bench-crowd
