# What a fleet costs, and how long its rooms take to move. docs/fleet.md has the figures.
# What recovery from --data costs is in docs/recordings.md.

BENCHES += bench-fleet bench-recovery

bench-fleet: all need-python3 need-redis-server need-haproxy
	$(Q)PYTHONPATH=tests/system $(PYTHON) tests/bench/fleet.py

bench-recovery: all need-python3
	$(Q)PYTHONPATH=tests/system $(PYTHON) tests/bench/recovery.py

$(filter test-system/fleet% test-browser/fleet,$(SYSTEM_SUITES) $(BROWSER_SUITES)): \
	need-redis-server need-haproxy

.PHONY: bench-fleet bench-recovery
