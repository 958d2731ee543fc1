# Carom's build. docs/building.md describes the targets and variables; the parts are in .make/.

BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)

all:

MAKEFLAGS += --no-builtin-rules --no-print-directory
ifeq ($(MAKELEVEL)$(filter clean,$(MAKECMDGOALS)),0)
MAKEFLAGS += -j$(JOBS)
endif
.DELETE_ON_ERROR:

# V=1 shows each command and all that the tests print.
Q = $(if $(V),,@)
say = $(if $(V),,@printf '  %-6s %s\n' '$1' '$2';)

# Makes several targets side by side, without mixing their output or stopping at the first failure.
EACH = --keep-going $(if $(V),,--silent) \
	$(if $(filter output-sync,$(.FEATURES)),--output-sync=target)

# Writes the text $1 to the target, but only if it is new, so that what depends on it can rest.
remember = @mkdir -p $(@D); text='$(subst ','\'',$1)'; \
	[ "$$text" = "$$(cat $@ 2>/dev/null)" ] || printf '%s\n' "$$text" >$@

# Lists the project's own files under the directories $1 that pass find's tests $2.
find_sources = find $(wildcard $1) /dev/null \( -name node_modules -o -name __pycache__ \
	-o -name '*.egg-info' -o -path clients/python/build -o -path clients/web/dist \
	-o -name '.*_cache' -o -name .venv \
	-o -name '.[\#]*' \) -prune -o -type f $2 -print
sources = $(sort $(shell $(find_sources)))

# ---- Flags --------------------------------------------------------------------------------------

# Unlike clang's, gcc's plain -Wshadow objects to a variable named for its type: `room *room`.
SHADOW := $(if $(findstring clang,$(shell $(CC) --version 2>&1)),-Wshadow,-Wshadow=local)
WARNINGS := -Wall -Wextra $(SHADOW) -Wstrict-prototypes -Wmissing-prototypes -Wvla \
	-Wno-missing-field-initializers
# Fused multiply-add would make results differ between machines.
CAROM_CFLAGS := -std=gnu11 -ffp-contract=off -fno-math-errno $(WARNINGS) -I.
LIBS := -luv -lcjson -lnettle -lutf8proc -lcjose -lqrencode -lhiredis -levent -lz -lm -pthread

# Systems differ in what they call Lua 5.4, and in where they keep its headers.
LUA := $(shell $(PKG_CONFIG) --exists lua5.4 2>/dev/null && echo lua5.4 || echo lua)
CAROM_CFLAGS += $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(LUA) 2>/dev/null))
LIBS += $(shell $(PKG_CONFIG) --libs $(LUA) 2>/dev/null)

SYSTEM := $(shell uname)
BREW := $(if $(shell command -v apt-get),,$(shell brew --prefix 2>/dev/null))
ifneq ($(BREW),)
override CPPFLAGS += -isystem $(BREW)/include
override LDFLAGS += -L$(BREW)/lib
endif

SOURCES := $(filter-out server/commands/main.c protocol/simulation/wasm/%, \
	$(call sources,core protocol server clients,-name '*.c'))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/generated/assets.o

ifeq ($(shell $(PKG_CONFIG) --exists libllhttp 2>/dev/null && echo yes),yes)
CAROM_CFLAGS += $(shell $(PKG_CONFIG) --cflags libllhttp)
LIBS += $(shell $(PKG_CONFIG) --libs libllhttp)
else
# Debian 12 ships llhttp as source only.
CAROM_CFLAGS += -isystem /usr/share/include/llhttp
OBJECTS += $(addprefix $(BUILD)/llhttp/,api.o http.o llhttp.o)
endif

COMPILE = $(CC) $(CPPFLAGS) $(CFLAGS) $(CAROM_CFLAGS) -MMD -MP
LINK = $(CC) $(CFLAGS) $(LDFLAGS)
SETTINGS := $(COMPILE) $(LDFLAGS) $(LIBS)

# ---- System packages ----------------------------------------------------------------------------

DEPS = CC='$(CC)' FLAGS='$(CPPFLAGS) $(LDFLAGS)' PKG_CONFIG='$(PKG_CONFIG)' .make/deps

deps:
	@$(DEPS) install $(or $(FOR),build test lint)

# need-NAME installs nothing: it fails with the line to type. NAME is a row or group of .make/deps.
need-%: FORCE
	@$(DEPS) check $*

$(BUILD)/packages: .make/deps
	@$(DEPS) check build
	@mkdir -p $(@D) && touch $@

# ---- The program --------------------------------------------------------------------------------

all: $(BUILD)/carom

# A second make does the building, since the flags depend on what has just been installed.
run:
	@$(DEPS) install build
	@$(MAKE) all
	$(Q)exec $(BUILD)/carom serve $(ARGS)

clean:
	$(Q)rm -rf $(BUILD)

# These two make a change of flags, or the removal of a source file, count as a change.
$(BUILD)/settings: FORCE | $(BUILD)/packages
	$(call remember,$(SETTINGS))

$(BUILD)/objects: FORCE
	$(call remember,$(OBJECTS))

$(BUILD)/%.o: %.c $(BUILD)/settings
	@mkdir -p $(@D)
	$(call say,cc,$<) $(COMPILE) -c $< -o $@

$(BUILD)/llhttp/%.o: $(BUILD)/settings
	@mkdir -p $(@D)
	$(call say,cc,llhttp/$*.c) $(COMPILE) -w -c /usr/share/llhttp/$*.c -o $@

# To embed a built file as web/NAME, make $(BUILD)/generated/web/NAME a prerequisite of this.
$(BUILD)/generated/assets.c: FORCE | $(BUILD)/packages
	$(Q).make/embed $@ $(filter $(@D)/%,$^)

# The game page's modules travel as one file: over HTTP/1.1, every six cost a round trip.
$(BUILD)/generated/assets.c: $(BUILD)/generated/web/page.js
$(BUILD)/generated/web/page.js: $(call sources,clients/web,-name '*js') | $(BUILD)/packages
	$(call say,bundle,$@) esbuild clients/web/page/main.js --bundle --format=esm \
		--external:'node:*' --log-level=warning --outfile=$@

# The same source in a folder of its own, for other flags. It embeds this build's files.
ASSETS ?= $(BUILD)/generated/assets.c
variant = BUILD=$(BUILD)/$1 CAROM=$(abspath $(BUILD)/$1/carom) ASSETS=$(ASSETS)

$(BUILD)/generated/assets.o: $(ASSETS) $(BUILD)/settings
	@mkdir -p $(@D)
	$(call say,embed,web client and scenes) $(COMPILE) -c $< -o $@

# Everything but main(), for the program, the tests and the benchmarks to link with.
$(BUILD)/all.a: $(OBJECTS) $(BUILD)/objects
	$(Q)rm -f $@ && $(AR) qcs $@ $(OBJECTS)

$(BUILD)/carom: $(BUILD)/server/commands/main.o $(BUILD)/all.a
	$(call say,link,$@) $(LINK) $^ $(LIBS) -o $@

include .make/wasm.mk .make/test.mk .make/lint.mk .make/install.mk .make/packages.mk \
	.make/python.mk
-include $(sort $(wildcard tests/*.mk))
-include $(wildcard $(addprefix $(BUILD)/,*/*.d */*/*.d */*/*/*.d */*/*/*/*.d))

.PHONY: all run deps clean FORCE
