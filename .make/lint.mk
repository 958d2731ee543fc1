# Formatting and static checks. FILES='a.c b.js some/directory' narrows them to those files.

MYPY ?= mypy
LINT_TOOLS := tests/node_modules/.bin
LINTED := $(if $(filter lint% format,$(MAKECMDGOALS)), \
	$(call sources,$(or $(FILES:%/=%),core protocol server clients tests docs .ci .make)))
# The code that earlier releases left as fixtures is never edited.
LINTED := $(filter-out tests/data/%,$(LINTED:./%=%))

LINT_C := $(filter %.c %.h,$(LINTED))
LINT_JS := $(filter %.js %.mjs %.cjs,$(LINTED))
LINT_PYTHON := $(filter %.py,$(LINTED))
LINT_SHELL := $(if $(LINTED),$(shell grep -lE '^.!/(bin/|usr/bin/env )(ba)?sh$$' $(LINTED)))
TYPED_JS := $(filter clients/%,$(LINT_JS))
# The rest of clients/python needs Gymnasium's types, so `make lint-gymnasium` checks that.
TYPED_PYTHON := $(filter $(wildcard clients/python/carom/*.py),$(LINT_PYTHON))

lint:
	@$(foreach file,$(FILES),[ -e $(file) ] || { echo 'No such file: $(file)' >&2; exit 1; };)
	@$(if $(FILES),,$(DEPS) install build lint)
	@$(MAKE) $(EACH) $(if $(TYPED_PYTHON),lint-mypy) $(if $(TYPED_JS),lint-tsc) \
		$(if $(LINT_JS),lint-eslint) $(if $(LINT_PYTHON),lint-flake8) \
		$(if $(LINT_SHELL),lint-shell) $(if $(LINT_C),lint-format lint-cycles) lint-c
	@echo 'No lint found.'

format:
	$(Q)clang-format -i $(LINT_C) </dev/null

lint-format:
	$(SUITE) clang-format --dry-run -Werror $(LINT_C)

lint-cycles:
	$(SUITE) .make/cycles core protocol server clients

lint-c: $(patsubst %.c,$(BUILD)/lint/%.ok,$(filter %.c,$(LINTED)))

# The compiler's warnings come first and clang's with clang-tidy. Those that need the optimiser are
# left to the build, which CI makes with -Werror. A clean file is not checked again until it or a
# header changes.
$(BUILD)/lint/%.ok: %.c .clang-tidy tests/.clang-tidy $(BUILD)/settings
	@mkdir -p $(@D)
	$(call say,lint,$<) $(COMPILE) $(LINT_CFLAGS) -Werror -fsyntax-only $< -MT $@ -MF $(@:.ok=.d)
	$(Q)clang-tidy --quiet $< -- $(CPPFLAGS) $(subst $(SHADOW),-Wshadow,$(CAROM_CFLAGS)) \
		$(LINT_CFLAGS) -fno-caret-diagnostics
	@touch $@

# These include the headers by their installed names.
$(BUILD)/lint/docs/%.ok $(BUILD)/lint/tests/released/%.ok: LINT_CFLAGS := -Icore -Iprotocol

lint-eslint: $(NODE_MODULES)
	$(SUITE) $(LINT_TOOLS)/eslint --config .ci/eslint.config.cjs --max-warnings 0 $(LINT_JS)

lint-tsc: $(NODE_MODULES)
	$(SUITE) $(LINT_TOOLS)/tsc --project .ci/tsconfig.json

lint-flake8:
	$(SUITE) flake8 $(LINT_PYTHON)

lint-mypy:
	$(SUITE) $(MYPY) --config-file .ci/mypy.ini --cache-dir $(BUILD)/mypy $(TYPED_PYTHON)

lint-shell:
	$(SUITE) shellcheck $(LINT_SHELL)

.PHONY: lint-cycles
.PHONY: lint format lint-format lint-c lint-eslint lint-tsc lint-flake8 lint-mypy lint-shell
