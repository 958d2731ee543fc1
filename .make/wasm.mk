# The engine as WebAssembly: the flat interface and all that it stands on, for web/carom.wasm.

WASM_CC ?= clang
WASI_SYSROOT ?= /usr
WASM_CFLAGS ?= -Os
WASM := $(BUILD)/wasm
WASM_TARGET := $(WASM_CC) --target=wasm32-wasi --sysroot=$(WASI_SYSROOT)
WASM_COMPILE := $(WASM_TARGET) $(CPPFLAGS) $(WASM_CFLAGS) -std=gnu11 -ffp-contract=off \
	-fno-math-errno -I. -MMD -MP
# The stack comes first in memory, so that overflowing it traps.
WASM_STACK := -Wl,--stack-first,-z,stack-size=262144

WASM_SOURCES := $(wildcard protocol/simulation/wasm/*.c) $(filter core/% protocol/buffer.c \
	protocol/json/% protocol/scene/% protocol/simulation/% protocol/wire/changes.c \
	protocol/wire/calls_%.c protocol/wire/commands.c protocol/wire/state_reader.c \
	protocol/wire/controls.c protocol/wire/state.c,$(SOURCES))
WASM_OBJECTS := $(WASM_SOURCES:%.c=$(WASM)/%.o)
WASM_EXPORTS := malloc free $(shell grep -oE 'carom_sim_[a-z]+\>[^ ,.;]' \
	protocol/simulation/simulation.h | tr -cd 'a-z_\n')

$(WASM)/settings: FORCE | $(BUILD)/packages
	$(call remember,$(WASM_COMPILE))

$(WASM)/%.o: %.c $(WASM)/settings
	@mkdir -p $(@D)
	$(call say,cc,$< (WebAssembly)) $(WASM_COMPILE) -c $< -o $@

$(BUILD)/generated/web/carom.wasm: $(WASM_OBJECTS) $(BUILD)/objects
	@mkdir -p $(@D)
	$(call say,link,$@) $(WASM_TARGET) -mexec-model=reactor $(WASM_OBJECTS) -lm -o $@ \
		-Wl,--strip-all $(WASM_STACK) $(WASM_EXPORTS:%=-Wl,--export=%)

$(BUILD)/generated/assets.c: $(BUILD)/generated/web/carom.wasm

-include $(WASM_OBJECTS:.o=.d)
