# The physics gives the same bits however it is built, and is measured beside Chipmunk2D.

CI_BACKGROUND += test-determinism
BENCHES += bench-physics

test-determinism: need-node
	$(SUITE) tests/determinism/compare $(BUILD)/determinism \
		'gcc -O0 -DCAROM_NO_AVX512' 'gcc -O3 -march=native' \
		'gcc -O2 -DCAROM_NO_SIMD -fno-tree-vectorize' 'clang -O0 -DCAROM_NO_SIMD' 'clang -O3' \
		'$(WASM_TARGET) $(WASM_CFLAGS) $(WASM_STACK)'

# This needs Debian's gcc-aarch64-linux-gnu and qemu-user.
test-determinism-arm:
	$(SUITE) env RUNNER=qemu-aarch64 tests/determinism/compare $(BUILD)/determinism-arm \
		'aarch64-linux-gnu-gcc -O0 -static' 'aarch64-linux-gnu-gcc -O3 -static'

# It stops after BALL_TICKS, or after CPU_SECONDS unless that is 0.
BALL_TICKS ?= 1000000000
CPU_SECONDS ?= 0

soak-physics: $(BUILD)/tests/unit/test_mixtures
	$(Q)CAROM_BALL_TICKS=$(BALL_TICKS) CAROM_SECONDS=$(CPU_SECONDS) $<

$(BUILD)/tests/unit/test_allocation: private LIBS += -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc

$(BUILD)/tests/bench/physics.o: | need-chipmunk

$(BUILD)/tests/bench/physics: %: %.o $(BUILD)/tests/support/worlds.o \
	$(BUILD)/tests/support/mechanisms.o $(BUILD)/all.a
	$(Q)$(LINK) $^ -lchipmunk -lm -o $@

# ROWS='gas-1000 rink' measures only those.
bench-physics: $(BUILD)/tests/bench/physics
	$(Q)$< $(ROWS)

.PHONY: test-determinism test-determinism-arm soak-physics bench-physics
