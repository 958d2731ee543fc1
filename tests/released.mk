# What earlier releases promised. docs/building.md says how a release adds its own fixtures.

TESTS += test-released
RELEASED_SUITES := $(call suites,released,test_%.py)

test-released: $(RELEASED_SUITES)
test-released/library: libraries
test-released/fleet: need-redis-server
test-released/clients: $(NODE_MODULES) need-node

$(RELEASED_SUITES): test-released/%: all need-python3
	$(SUITE) env PYTHONPATH=tests/system CC='$(CC)' CAROM_LIBRARIES='$(abspath $(LIB))' \
		$(PYTHON) -B -m unittest discover -v -s tests/released -p test_$*.py

# Run once, on the commit that is released.
release-fixtures: all libraries need-python3 need-redis-server
	$(Q)PYTHONPATH=tests/system CC='$(CC)' CAROM_LIBRARIES='$(abspath $(LIB))' \
		$(PYTHON) -B tests/released/make_fixtures.py . tests/data/releases/$(VERSION)

.PHONY: test-released release-fixtures $(RELEASED_SUITES)
