BUILD ?= build
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
# Fused multiply-add would make results differ between machines.
CAROM_CFLAGS := -std=gnu11 -ffp-contract=off -fno-math-errno $(WARNINGS) -I. -I/usr/share/include/llhttp
LIBS := -luv -lcjson -lwslay -lnettle -lutf8proc -lqrencode -lhiredis -lm

SOURCES := $(filter-out server/main.c,$(shell find core protocol server clients -name '*.c'))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))
TEST_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/support/*.c))

all: $(if $(wildcard server/main.c),$(BUILD)/carom,$(BUILD)/all.a)

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(CAROM_CFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/all.a: $(OBJECTS) $(TEST_SUPPORT)
	@rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/carom: $(BUILD)/server/main.o $(BUILD)/all.a
	$(CC) $(CFLAGS) $^ $(LIBS) -o $@

$(UNIT_TESTS): %: %.o $(BUILD)/all.a
	$(CC) $(CFLAGS) $^ -lcmocka $(LIBS) -o $@

test-unit: $(UNIT_TESTS)
	@for test in $^; do $$test || exit; done

.PHONY: all test-unit
-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
