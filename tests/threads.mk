# Worker threads: ThreadSanitizer, and the benchmark of rooms' isolation from each other.

CI_EXTRAS += test-threads
CI_BACKGROUND += build-threads
BENCHES += bench-isolation

test-system/workers: need-redis-server

RACE_CHECKED := $(call variant,threads) CFLAGS='-O1 -g1 -fsanitize=thread'

build-threads: $(ASSETS)
	@$(MAKE) $(EACH) $(RACE_CHECKED) all

# A server that has met a race exits with a failure, which fails the test that started it.
test-threads: build-threads
	@TSAN_OPTIONS=halt_on_error=1 $(MAKE) $(EACH) $(RACE_CHECKED) test-system/workers

# ROWS='twenty all' runs only those.
bench-isolation: all need-python3
	$(Q)PYTHONPATH=tests/system $(PYTHON) tests/bench/isolation.py $(ROWS)

# The games with scripts through KILLS kills, where CI makes a few.
soak-kills: all need-python3
	$(Q)KILLS=$(or $(KILLS),1000) $(PYTHON) tests/system/test_kills.py

.PHONY: soak-kills build-threads test-threads bench-isolation
