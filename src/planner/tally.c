/*
 * tally.c
 *		A tally as SQL holds it, and the sum of tallies.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/array.h"

#include "codec/length.h"
#include "compat.h"
#include "planner/tally.h"

SQL_FUNCTION(invidx_tally_add);

static uint64 *
numbers_of(ArrayType *tally, int *count)
{
	if (ARR_NDIM(tally) != 1 || ARR_HASNULL(tally))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("invalid tally"));
	*count = ARR_DIMS(tally)[0];
	return (uint64 *) ARR_DATA_PTR(tally);
}

Datum
tally_datum(uint16 length, const uint64 *counts, int nterms)
{
	ArrayType *tally;
	uint64 *numbers;
	Size size;

	while (nterms > 0 && counts[nterms - 1] == 0)
		nterms--;
	size = ARR_OVERHEAD_NONULLS(1) + (1 + nterms) * sizeof(uint64);
	tally = palloc0(size);
	SET_VARSIZE(tally, size);
	ARR_NDIM(tally) = 1;
	ARR_ELEMTYPE(tally) = INT8OID;
	ARR_DIMS(tally)[0] = 1 + nterms;
	ARR_LBOUND(tally)[0] = 1;

	numbers = (uint64 *) ARR_DATA_PTR(tally);
	numbers[0] = length_decode(length);
	memcpy(numbers + 1, counts, nterms * sizeof(uint64));
	return PointerGetDatum(tally);
}

uint64
tally_read(Datum tally, uint64 *counts, int nterms)
{
	int count;
	const uint64 *numbers = numbers_of(DatumGetArrayTypeP(tally), &count);

	for (int term = 0; term < nterms; term++)
		counts[term] = 1 + term < count ? numbers[1 + term] : 0;
	return numbers[0];
}

/* _invidx_tally_add(a, b): adds the shorter to the longer; in place if that is an aggregate's. */
Datum
invidx_tally_add(PG_FUNCTION_ARGS)
{
	ArrayType *tallies[2] = {PG_GETARG_ARRAYTYPE_P(0), PG_GETARG_ARRAYTYPE_P(1)};
	int counts[2];
	const uint64 *numbers[2] = {numbers_of(tallies[0], &counts[0]),
								numbers_of(tallies[1], &counts[1])};
	int longer = counts[1] > counts[0];
	ArrayType *sum = longer == 0 && AggCheckCallContext(fcinfo, NULL)
						 ? tallies[0]
						 : PG_GETARG_ARRAYTYPE_P_COPY(longer);

	for (int i = 0; i < counts[!longer]; i++)
		((uint64 *) ARR_DATA_PTR(sum))[i] += numbers[!longer][i];
	PG_RETURN_ARRAYTYPE_P(sum);
}
