-- found(table, query): the ids of the rows that match, in order. It asks in every way that an index
-- can answer, under one snapshot, and fails if the ways disagree.

CREATE FUNCTION found_by(bitmap boolean, statement text) RETURNS int[] STABLE LANGUAGE plpgsql
SET enable_seqscan = off SET enable_sort = off SET enable_indexscan = on SET enable_bitmapscan = on
SET jit = off AS $$
DECLARE
    ids int[];
BEGIN
    PERFORM set_config(CASE WHEN bitmap THEN 'enable_indexscan' ELSE 'enable_bitmapscan' END, 'off', true);
    EXECUTE format('SELECT ARRAY(%s)', statement) INTO ids;
    RETURN ids;
END $$;

CREATE FUNCTION found(source regclass, query text, body text DEFAULT 'body') RETURNS int[] STABLE
LANGUAGE plpgsql AS $$
DECLARE
    matches text := format('FROM %s WHERE %s @@@ %L', source, body, query);
    ranking text := format('ORDER BY invidx_score(%s, %L) DESC', body, query);
    ids int[] := ARRAY(SELECT unnest(found_by(true, 'SELECT id ' || matches)) ORDER BY 1);
BEGIN
    ASSERT ids = ARRAY(SELECT unnest(found_by(false, 'SELECT id ' || matches)) ORDER BY 1),
        format('the custom scan differs for %L', query);
    ASSERT ids = ARRAY(SELECT unnest(found_by(false, format('SELECT id %s %s LIMIT %s', matches, ranking,
                                                            cardinality(ids) + 1))) ORDER BY 1),
        format('the ranked scan differs for %L', query);
    ASSERT ARRAY[cardinality(ids)] = found_by(false, 'SELECT count(*) ' || matches),
        format('the count differs for %L', query);
    RETURN ids;
END $$;
