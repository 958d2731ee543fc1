# Tests and benchmarks. A file tests/NAME.mk adds its own targets to these lists.

TESTS := test-browser test-system test-python test-node test-protocol test-unit
BENCHES :=
CI_EXTRAS :=
# These only compute and wait for nothing, so CI runs them at a low priority beside the tests.
CI_BACKGROUND := build-sanitized

PYTHON ?= python3
CAROM ?= $(abspath $(BUILD)/carom)
export CAROM
# Debian keeps haproxy and nginx off an ordinary user's path.
export PATH := $(PATH):/usr/sbin

# Runs the command after it, and prints one line if that passes or all its output if it fails.
SUITE = $(Q)V=$(V) .make/suite $(BUILD)/logs $@
NODE_MODULES := tests/node_modules/.package-lock.json

test:
	@$(DEPS) install build test
	@$(MAKE) $(EACH) $(TESTS)
	@echo 'All tests passed.'

# One at a time, since benchmarks that share the processor measure each other.
bench:
	@$(DEPS) install build bench
	@$(MAKE) all
	@for bench in $(BENCHES); do $(MAKE) $$bench || exit; done

ci-extras:
	@$(MAKE) $(EACH) $(CI_EXTRAS)

ci-background:
	@$(MAKE) $(EACH) $(CI_BACKGROUND)

SANITIZERS := -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
SANITIZED := $(call variant,sanitize) CFLAGS='-O1 -g1 -fno-omit-frame-pointer $(SANITIZERS)'

build-sanitized: $(ASSETS)
	@$(MAKE) $(EACH) $(SANITIZED) all unit-tests

sanitize: build-sanitized
	@UBSAN_OPTIONS=print_stacktrace=1 CAROM_SEEDS=$${CAROM_SEEDS:-10} \
		$(MAKE) $(EACH) $(SANITIZED) test-protocol test-unit

# A symbolic link stands for modules that are kept elsewhere, and is left alone.
$(NODE_MODULES): $(if $(shell test -L tests/node_modules && echo link),,tests/package-lock.json)
	@$(DEPS) check node npm
	$(call say,npm,tests/package.json) cd tests && npm ci --ignore-scripts --no-audit --no-fund \
		--loglevel=error >/dev/null
	@touch $@

# ---- Suites: each file is a target, such as test-unit/world for tests/unit/test_world.c ---------

suites = $(patsubst tests/$1/$2,test-$1/%,$(sort $(wildcard tests/$1/$(subst %,*,$2))))
UNIT_SUITES := $(call suites,unit,test_%.c)
NODE_SUITES := $(call suites,node,%.test.js)
BROWSER_SUITES := $(call suites,browser,%.test.js)
PYTHON_SUITES := $(call suites,python,test_%.py)
SYSTEM_SUITES := $(call suites,system,test_%.py)
SCRIPTS := $(sort $(wildcard tests/protocol/*.script))

test-unit: $(UNIT_SUITES)
test-protocol: $(if $(SCRIPTS),test-protocol/tcp test-protocol/ws)
test-node: $(NODE_SUITES)
test-browser: $(BROWSER_SUITES)
test-python: $(PYTHON_SUITES)
test-system: $(SYSTEM_SUITES)

UNIT_TESTS := $(UNIT_SUITES:test-unit/%=$(BUILD)/tests/unit/test_%)
TEST_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/support/*.c))

unit-tests: $(UNIT_TESTS)

$(TEST_SUPPORT) $(UNIT_TESTS:=.o): | need-cmocka

$(BUILD)/tests/support.a: $(TEST_SUPPORT)
	@mkdir -p $(@D)
	$(Q)rm -f $@ && $(AR) qcs $@ $^

$(UNIT_TESTS): %: %.o $(BUILD)/tests/support.a $(BUILD)/all.a
	$(Q)$(LINK) $^ -lcmocka $(LIBS) -o $@

$(UNIT_SUITES): test-unit/%: $(BUILD)/tests/unit/test_% all
	$(SUITE) $<

test-protocol/tcp test-protocol/ws: test-protocol/%: all
	$(SUITE) "$$CAROM" script $(SCRIPTS) --transport $* --scenes tests/protocol/scenes

$(NODE_SUITES): test-node/%: all $(NODE_MODULES) need-node
	$(SUITE) node --test tests/node/$*.test.js

$(BROWSER_SUITES): test-browser/%: all $(NODE_MODULES) need-node need-chromium need-nc
	$(SUITE) env CHROMIUM="$$(.make/deps browser)" node --test tests/browser/$*.test.js

$(PYTHON_SUITES): export PYTHONPATH := $(CURDIR)/clients/python
$(PYTHON_SUITES): test-python/%: all need-python3
	$(SUITE) $(PYTHON) -m unittest discover -v -s tests/python -p test_$*.py

$(SYSTEM_SUITES): test-system/%: all need-python3
	$(SUITE) $(PYTHON) -m unittest discover -v -s tests/system -p test_$*.py

.PHONY: ci-extras ci-background build-sanitized unit-tests
.PHONY: test bench sanitize $(TESTS) test-protocol/tcp test-protocol/ws $(UNIT_SUITES) \
	$(NODE_SUITES) $(BROWSER_SUITES) $(PYTHON_SUITES) $(SYSTEM_SUITES)
