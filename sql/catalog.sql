-- What the extension adds to a database.
CREATE TEMP VIEW member AS
SELECT classid, objid, (pg_identify_object(classid, objid, 0)).*
FROM pg_depend
WHERE deptype = 'e' AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'invidx');

-- Each object has a comment. Array types, which are members from PostgreSQL 17 on, need none.
SELECT type, identity FROM member
WHERE (classid, objid) NOT IN (SELECT classoid, objoid FROM pg_description)
  AND NOT (type = 'type' AND identity LIKE '%[]');

-- The public functions, which docs/reference.md lists. All others are named _invidx_*.
SELECT DISTINCT proname FROM member JOIN pg_proc ON (pg_proc.tableoid, oid) = (classid, objid)
WHERE proname NOT LIKE '\_invidx\_%' ORDER BY 1;

-- What the planner is promised. Only a match is LEAKPROOF, and nothing runs as its owner. A function
-- that reads a table or an index is neither IMMUTABLE nor PARALLEL SAFE.
SELECT provolatile, proparallel, proleakproof, prosecdef, proname
FROM member JOIN pg_proc ON (pg_proc.tableoid, oid) = (classid, objid)
WHERE 'internal'::regtype <> ALL (proargtypes)
  AND (provolatile <> 'i' OR proparallel <> 's' OR proleakproof OR prosecdef)
GROUP BY 1, 2, 3, 4, 5 ORDER BY 1, 2, 3, 4, 5;
