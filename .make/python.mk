# The compiled parts of the Python package: the engine as a library, the program and the scenes.
# clients/python/backend.py puts them into a wheel.

ENGINE := $(BUILD)/python
ENGINE_OBJECTS := $(call pic,protocol/batch/%) $(call pic,$(filter-out protocol/simulation/wasm/%, \
	$(wildcard protocol/simulation/*.c))) $(LIB)/protocol.a
ENGINE_LIBS := $(SCENE_LIBS) -lnettle -lz $(shell $(PKG_CONFIG) --libs $(LUA) 2>/dev/null)
BUILT_IN_SCENES := $(wildcard server/scenes/*.json server/scenes/*.lua)

# Only the flat interface is exported. Calls within the library are then direct, and cannot reach
# another copy of Lua or cJSON in the same process.
ifeq ($(SYSTEM),Darwin)
ENGINE_FLAGS := -dynamiclib -Wl,-dead_strip \
	-Wl,-exported_symbol,'_carom_sim_*' -Wl,-exported_symbol,'_carom_batch_*'
else
ENGINE_FLAGS := -shared -Wl,--no-undefined,--gc-sections,--as-needed \
	-Wl,--version-script=.make/engine.exports
endif

python-engine: $(ENGINE)/libcarom-engine.so $(ENGINE)/scenes $(BUILD)/carom
	$(Q)ln -sf ../carom $(ENGINE)/carom

$(ENGINE)/libcarom-engine.so: $(ENGINE_OBJECTS) .make/engine.exports
	@mkdir -p $(@D)
	$(call say,link,$@) $(LINK) $(ENGINE_FLAGS) $(ENGINE_OBJECTS) $(ENGINE_LIBS) -lm -pthread -o $@

$(ENGINE)/scenes: server/scenes $(BUILT_IN_SCENES)
	$(Q)rm -rf $@ && mkdir -p $@ && cp $(BUILT_IN_SCENES) $@

# ---- The wheel and the sdist --------------------------------------------------------------------

MORE_PACKAGES += package-python
WHEEL_PARTS := $(STAGE)/python

# Debian's own archive of Lua cannot go into a shared library.
$(ARCHIVES)/liblua-pic.a: $(ARCHIVES)/libqrencode.a
	$(call say,fetch,the source of Lua) cd $(ARCHIVES) && rm -rf lua && mkdir lua && cd lua && \
		apt-get -qq -c ../apt.conf source --tar-only lua5.4=$(call version_of,liblua5.4-dev) >/dev/null
	$(Q)cd $(ARCHIVES)/lua && tar -xf lua5.4_*.orig.tar.gz --strip-components=1 && cd src && \
		rm lua.c luac.c && $(CC) -O2 -fPIC -fno-semantic-interposition -DLUA_USE_POSIX -w -c *.c && \
		$(AR) qcs $@ *.o

$(WHEEL_PARTS)/libcarom-engine.so: $(ENGINE_OBJECTS) $(ARCHIVES)/liblua-pic.a .make/engine.exports
	@mkdir -p $(@D)
	$(call say,link,$@) $(LINK) $(ENGINE_FLAGS) -s $(filter %.o %.a,$^) $(ARCHIVES)/libcjson.a \
		-l:libutf8proc.a -l:libnettle.a -l:libz.a -lm -pthread -o $@

package-python: $(WHEEL_PARTS)/libcarom-engine.so $(STAGE)/carom $(STAGE)/NOTICES.txt $(ENGINE)/scenes
	$(Q)rm -rf $(WHEEL_PARTS)/scenes && mkdir -p $(PACKAGES)
	$(Q)cp -r $(wordlist 2,4,$^) $(WHEEL_PARTS)
	$(Q)cp .make/packages/wheel.txt $(WHEEL_PARTS)/README.txt
	$(call say,pack,the wheel and the sdist) CAROM_BUILD=$(BUILD) \
		$(PYTHON) -B clients/python/backend.py $(WHEEL_PARTS) $(PACKAGES) >/dev/null

# Installing from the sdist or from git compiles everything, so CI tries only the checkout.
CI_EXTRAS += test-pip
test-packages/python: package-python gymnasium-python
test-pip: python-engine gymnasium-python
	$(SUITE) env PACKAGES= PYTHONPATH=tests/system:tests/packages \
		$(PYTHON) -m unittest -v test_python.Checkout
test-packages/python test-pip: export CAROM_BUILD := $(BUILD)

.PHONY: python-engine package-python test-pip
