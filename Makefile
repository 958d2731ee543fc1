BUILD ?= build
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
# Fused multiply-add would make results differ between machines.
CAROM_CFLAGS := -std=gnu11 -ffp-contract=off -fno-math-errno $(WARNINGS) -I.
LIBS := -luv -lcjson -lwslay -lnettle -lutf8proc -lqrencode -lhiredis -lm

SOURCES := $(filter-out server/main.c,$(shell find core protocol server clients -name '*.c'))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
OBJECTS += $(BUILD)/generated/assets.o
ifeq ($(shell pkg-config --exists libllhttp && echo yes),yes)
CAROM_CFLAGS += $(shell pkg-config --cflags libllhttp)
LIBS += $(shell pkg-config --libs libllhttp)
else
CAROM_CFLAGS += -isystem /usr/share/include/llhttp
OBJECTS += $(addprefix $(BUILD)/llhttp/,api.o http.o llhttp.o)
endif
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))
TEST_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/support/*.c))

all: $(if $(wildcard server/main.c),$(BUILD)/carom,$(BUILD)/all.a)

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(CAROM_CFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/llhttp/%.o: /usr/share/llhttp/%.c
	@mkdir -p $(@D)
	$(CC) $(CAROM_CFLAGS) $(CFLAGS) -w -c $< -o $@

$(BUILD)/generated/assets.c: FORCE
	@.make/embed $@

$(BUILD)/generated/assets.o: $(BUILD)/generated/assets.c server/assets.h
	$(CC) $(CAROM_CFLAGS) $(CFLAGS) -c $< -o $@

$(BUILD)/all.a: $(OBJECTS) $(TEST_SUPPORT)
	@rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/carom: $(BUILD)/server/main.o $(BUILD)/all.a
	$(CC) $(CFLAGS) $^ $(LIBS) -o $@

$(UNIT_TESTS): %: %.o $(BUILD)/all.a
	$(CC) $(CFLAGS) $^ -lcmocka $(LIBS) -o $@

test-unit: $(UNIT_TESTS)
	@for test in $^; do $$test || exit; done

-include $(wildcard tests/*.mk)

.PHONY: all test-unit FORCE
-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
