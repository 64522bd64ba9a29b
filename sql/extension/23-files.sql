
-- In SQL, since the server checks the privileges of its file functions only in calls from SQL.

CREATE FUNCTION _invidx_read_lines(path text, encoding text) RETURNS text[]
LANGUAGE plpgsql STRICT SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    bytes bytea := pg_read_binary_file(path);
BEGIN
    IF pg_char_to_encoding(encoding) = pg_char_to_encoding('UTF8') AND
       substr(bytes, 1, 3) = decode('efbbbf', 'hex') THEN
        bytes := substr(bytes, 4);
    END IF;
    RETURN trim_array(
        string_to_array(replace(replace(convert_from(bytes, encoding), E'\r\n', E'\n'), E'\r', E'\n'),
                        E'\n'),
        (encode(substr(bytes, length(bytes)), 'hex') IN ('0a', '0d'))::integer);
EXCEPTION WHEN character_not_in_repertoire OR untranslatable_character THEN
    RAISE USING ERRCODE = SQLSTATE, MESSAGE = format('could not read file "%s": %s', path, SQLERRM),
        HINT = 'Pass the encoding of the files, or a pattern that leaves this one out.';
END
$$;
COMMENT ON FUNCTION _invidx_read_lines(text, text) IS 'the lines of a file on the server';

-- What has no size has no lines, and may be a pipe or a device, whose reading would never end.
CREATE FUNCTION invidx_read_files(directory text, pattern text DEFAULT '%',
    encoding text DEFAULT 'UTF8')
RETURNS TABLE (file text, line bigint, body text)
LANGUAGE sql STRICT SET search_path = pg_catalog, pg_temp AS $$
    WITH RECURSIVE entry (path, is_directory, size) AS (
        SELECT name, isdir, size
        FROM pg_ls_dir(directory) name, pg_stat_file(directory || '/' || name, true)
      UNION ALL
        SELECT path || '/' || name, isdir, size
        FROM (SELECT path FROM entry WHERE is_directory OFFSET 0) parent,
             pg_ls_dir(directory || '/' || path) name,
             pg_stat_file(directory || '/' || path || '/' || name, true)
    )
    SELECT path, number, body
    FROM (SELECT path FROM entry WHERE NOT is_directory AND size > 0 AND path LIKE pattern
          ORDER BY path COLLATE "C" OFFSET 0) file,
         unnest(@extschema@._invidx_read_lines(directory || '/' || path, encoding))
             WITH ORDINALITY line (body, number)
$$;
COMMENT ON FUNCTION invidx_read_files(text, text, text) IS
'each line of the files under a directory on the server';
