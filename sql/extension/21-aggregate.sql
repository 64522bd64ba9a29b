
CREATE FUNCTION _invidx_agg_add(internal, anyelement, bigint) RETURNS internal
AS 'MODULE_PATHNAME', 'invidx_agg_add' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION _invidx_agg_add(internal, anyelement, bigint) IS 'part of invidx_agg';

CREATE FUNCTION _invidx_agg_combine(internal, internal) RETURNS internal
AS 'MODULE_PATHNAME', 'invidx_agg_combine' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION _invidx_agg_combine(internal, internal) IS 'part of invidx_agg';

CREATE FUNCTION _invidx_agg_serialize(internal) RETURNS bytea
AS 'MODULE_PATHNAME', 'invidx_agg_serialize' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION _invidx_agg_serialize(internal) IS 'part of invidx_agg';

CREATE FUNCTION _invidx_agg_deserialize(bytea, internal) RETURNS internal
AS 'MODULE_PATHNAME', 'invidx_agg_deserialize' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION _invidx_agg_deserialize(bytea, internal) IS 'part of invidx_agg';

-- STABLE, as a name may depend on a setting such as DateStyle.
CREATE FUNCTION _invidx_agg_final(internal, anyelement, bigint) RETURNS text
AS 'MODULE_PATHNAME', 'invidx_agg_final' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION _invidx_agg_final(internal, anyelement, bigint) IS 'part of invidx_agg';

CREATE AGGREGATE invidx_agg(doc anyelement, count bigint) (
    SFUNC = _invidx_agg_add, STYPE = internal, SSPACE = 256, COMBINEFUNC = _invidx_agg_combine,
    SERIALFUNC = _invidx_agg_serialize, DESERIALFUNC = _invidx_agg_deserialize,
    FINALFUNC = _invidx_agg_final, FINALFUNC_EXTRA, PARALLEL = SAFE
);
COMMENT ON AGGREGATE invidx_agg(anyelement, bigint) IS 'the posting string of documents and counts';

CREATE FUNCTION _invidx_agg_add_bigint(bytea, bigint, bigint) RETURNS bytea
AS 'MODULE_PATHNAME', 'invidx_agg_add_bigint' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION _invidx_agg_add_bigint(bytea, bigint, bigint) IS 'part of _invidx_agg';

CREATE FUNCTION _invidx_agg_add_text(bytea, text, bigint) RETURNS bytea
AS 'MODULE_PATHNAME', 'invidx_agg_add_text' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION _invidx_agg_add_text(bytea, text, bigint) IS 'part of _invidx_agg';

CREATE FUNCTION _invidx_agg_combine_bytea(bytea, bytea) RETURNS bytea
AS 'MODULE_PATHNAME', 'invidx_agg_combine_bytea' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION _invidx_agg_combine_bytea(bytea, bytea) IS 'part of _invidx_agg';

CREATE FUNCTION _invidx_agg_final_bigint(bytea) RETURNS text
AS 'MODULE_PATHNAME', 'invidx_agg_final_bigint' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION _invidx_agg_final_bigint(bytea) IS 'part of _invidx_agg';

CREATE FUNCTION _invidx_agg_final_text(bytea) RETURNS text
AS 'MODULE_PATHNAME', 'invidx_agg_final_text' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION _invidx_agg_final_text(bytea) IS 'part of _invidx_agg';

CREATE AGGREGATE _invidx_agg(doc bigint, count bigint) (
    SFUNC = _invidx_agg_add_bigint, STYPE = bytea, SSPACE = 256,
    COMBINEFUNC = _invidx_agg_combine_bytea, FINALFUNC = _invidx_agg_final_bigint, PARALLEL = SAFE
);
COMMENT ON AGGREGATE _invidx_agg(bigint, bigint) IS 'invidx_agg, with a state that can leave a shard';

CREATE AGGREGATE _invidx_agg(doc text, count bigint) (
    SFUNC = _invidx_agg_add_text, STYPE = bytea, SSPACE = 1024,
    COMBINEFUNC = _invidx_agg_combine_bytea, FINALFUNC = _invidx_agg_final_text, PARALLEL = SAFE
);
COMMENT ON AGGREGATE _invidx_agg(text, bigint) IS 'invidx_agg, with a state that can leave a shard';
