/*
 * driver.c
 *		Runs libFuzzer inside a backend, on a function of one text or bytea.
 *
 * So the code under test meets the server's own memory contexts, errors, ICU and stemmers.  A
 * target catches the errors that its input may cause; any other is a finding.
 */
#include "postgres.h"

#include <signal.h>

#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/varlena.h"

#include "compat.h"

SQL_FUNCTION(invidx_fuzz);

extern int LLVMFuzzerRunDriver(int *argc, char ***argv, int (*test)(const uint8 *, size_t));

static FmgrInfo target;
static bool takes_text;
static MemoryContext scratch;

/* The input has a block of its own, so that AddressSanitizer sees a read past its end. */
static int
test_input(const uint8 *data, size_t size)
{
	size_t length = takes_text ? strnlen((const char *) data, size) : size;
	bytea *input = malloc(VARHDRSZ + length);

	SET_VARSIZE(input, VARHDRSZ + length);
	memcpy(VARDATA(input), data, length);
	MemoryContextSwitchTo(scratch);
	PG_TRY();
	{
		FunctionCall1Coll(&target, C_COLLATION_OID, PointerGetDatum(input));
	}
	PG_CATCH();
	{
		EmitErrorReport();
		abort();
	}
	PG_END_TRY();
	MemoryContextReset(scratch);
	free(input);
	return 0;
}

/* fuzz(target regproc, options text).  It does not return: libFuzzer ends the process. */
Datum
invidx_fuzz(PG_FUNCTION_ARGS)
{
	char **argv;
	int argc = 0;
	List *options;
	ListCell *cell;
	Oid *types;
	int ntypes;

	fmgr_info(PG_GETARG_OID(0), &target);
	get_func_signature(target.fn_oid, &types, &ntypes);
	takes_text = types[0] == TEXTOID;
	scratch = AllocSetContextCreate(CurrentMemoryContext, "fuzz", ALLOCSET_DEFAULT_SIZES);

	SplitGUCList(text_to_cstring(PG_GETARG_TEXT_PP(1)), ',', &options);
	argv = palloc0((list_length(options) + 2) * sizeof(char *));
	argv[argc++] = "postgres";
	foreach (cell, options)
		argv[argc++] = lfirst(cell);

	/* libFuzzer finds hangs by this signal, but leaves a handler in place if there is one. */
	signal(SIGALRM, SIG_DFL);
	PG_RETURN_INT32(LLVMFuzzerRunDriver(&argc, &argv, test_input));
}
