EXTENSION = invidx
EXTVERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" invidx.control)

MODULE_big = invidx
OBJS = $(patsubst %.c,%.o,$(filter-out src/client/%,$(wildcard src/*.c src/*/*.c)))
DATA_built = invidx--$(EXTVERSION).sql
REGRESS = $(sort $(basename $(notdir $(wildcard sql/*.sql))))
EXTRA_CLEAN = $(OBJS:.o=.d)

PG_CPPFLAGS = -Isrc $(shell pkg-config --cflags icu-uc icu-i18n) \
	'-DPGDLLEXPORT=__attribute__((visibility("default")))'
# No fused multiply-add: a score has the same bits on the vector and the portable path.
PG_CFLAGS = -fvisibility=hidden -ffp-contract=off -MMD -MP
SHLIB_LINK = $(shell pkg-config --libs icu-uc icu-i18n) -lm

override with_llvm = no
PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)
-include $(OBJS:.o=.d)

$(DATA_built): $(sort $(wildcard sql/extension/*.sql))
	cat $^ > $@
