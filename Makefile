EXTENSION = invidx
EXTVERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" invidx.control)
PG_CONFIG ?= pg_config

# These goals set up whatever they need, so they must work before PostgreSQL is installed.
SCRIPT_GOALS = test soak sanitize fuzz lint demo example shards bench dist

ifneq ($(filter-out $(SCRIPT_GOALS),$(or $(MAKECMDGOALS),all)),)

CLIENT_OBJS = $(patsubst %.c,%.o,$(wildcard src/client/*.c))
MODULE_big = invidx
OBJS = $(filter-out $(CLIENT_OBJS),$(patsubst %.c,%.o,$(wildcard src/*.c src/*/*.c $(EXTRA_SOURCES))))
DATA_built = invidx--$(EXTVERSION).sql
SCRIPTS_built = invidx
DEPENDS = $(OBJS:.o=.d) $(CLIENT_OBJS:.o=.d)
EXTRA_CLEAN = $(CLIENT_OBJS) $(DEPENDS) .built-for

REGRESS = $(sort $(basename $(notdir $(wildcard sql/*.sql))))
REGRESS_OPTS = --load-extension=invidx --encoding=UTF8 --no-locale
ISOLATION = $(sort $(basename $(notdir $(wildcard test/specs/*.spec))))
ISOLATION_OPTS = --inputdir=test --load-extension=invidx --encoding=UTF8 --no-locale
# TAP tests start servers of their own, which root may not do.
ifneq ($(shell id -u),0)
TAP_TESTS = 1
PROVE_TESTS = test/t/*.pl
endif

PG_CPPFLAGS = -Isrc '-DPGDLLEXPORT=__attribute__((visibility("default")))'
# No fused multiply-add: a score has the same bits on the vector and the portable path.
PG_CFLAGS = -std=gnu23 -fvisibility=hidden -ffp-contract=off -MMD -MP
# The server's own ICU, where it has one: a process should not load two.
SHLIB_LINK = $(or $(ICU_LIBS),-licui18n -licuuc) -lm

# The JIT could inline nothing useful from here, and bitcode would need the server's own clang.
override with_llvm = no
PGXS := $(shell $(PG_CONFIG) --pgxs)
ifeq ($(wildcard $(PGXS)),)
$(error PostgreSQL's development files were not found: install them, or set PG_CONFIG)
endif
include $(PGXS)
-include $(DEPENDS)

PG_PROVE_FLAGS += -I test/lib
# A conda environment keeps the compiler that PGXS names beside pg_config.
export PATH := $(PATH):$(bindir)

$(DATA_built): $(sort $(wildcard sql/extension/*.sql))
	cat $^ > $@

$(CLIENT_OBJS): override CPPFLAGS += -I$(includedir) -DINVIDX_VERSION='"$(EXTVERSION)"'
# Debian keeps the static libraries in pkglibdir. Where GNU iconv is installed, its header wins.
CLIENT_LIBS = -L$(pkglibdir) -lpgcommon -lpgport $(libpq_pgport) \
	$(if $(wildcard $(libdir)/libiconv.*),-liconv)
invidx: $(CLIENT_OBJS)
	$(CC) $(CFLAGS) $^ $(LDFLAGS) $(LDFLAGS_EX) $(CLIENT_LIBS) -o $@

# Objects compiled for one server, or with sanitizers, must not be linked for another.
BUILT_FOR = $(includedir_server) $(filter -fsanitize%,$(CFLAGS))
$(OBJS) $(CLIENT_OBJS): .built-for
.built-for: FORCE
	@test "$$($(CC) -dumpversion | cut -d. -f1)" -ge 16 || \
		{ echo 'invidx needs GCC 16 or later, and "$(CC)" is older: set CC'; exit 1; } >&2
	@echo '$(BUILT_FOR)' | cmp -s - $@ || echo '$(BUILT_FOR)' > $@
.PHONY: FORCE

endif

# The scripts take these from the environment, where a path may hold any character.
PATHS = INPUT OUTPUT CORPUS QUERIES LUCENE CHINESE LOGS RELEVANCE
$(foreach name,$(PATHS),$(eval override $(name) := $$(value $(name))))
export PG_CONFIG $(PATHS)
export CHOSEN_CC = $(if $(findstring command,$(origin CC)),$(CC))

.PHONY: $(SCRIPT_GOALS)
test:
	@scripts/test $(TESTS)
soak:
	@KILLS=$(or $(KILLS),210) DAMAGE_CASES=2000 TRANSACTIONS=3000 \
		scripts/test test/t/index_crashes.pl test/t/index_damage.pl test/t/index_concurrency.pl test/soak/*.pl
sanitize:
	@scripts/test --sanitize $(TESTS)
fuzz:
	@scripts/fuzz $(or $(SECONDS),60) $(TARGETS)
lint demo example shards bench:
	@scripts/$@
dist:
	git archive --prefix=invidx-$(EXTVERSION)/ --output=invidx-$(EXTVERSION).zip HEAD
