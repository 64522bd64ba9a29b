# shellcheck shell=bash
# Loads the user's INPUT, or the sample, into the table "posts" of a throwaway server.

# shellcheck source=scripts/lib/sandbox.sh
source "$(dirname "${BASH_SOURCE[0]}")/sandbox.sh"

# The column named body, or else the one that holds the most text.
find_text_column() {
	sql -At <<'SQL'
SELECT key
FROM (SELECT * FROM posts LIMIT 1000) p, jsonb_each_text(to_jsonb(p))
WHERE key IN (SELECT attname FROM pg_attribute
              WHERE attrelid = 'posts'::regclass AND atttypid = 'text'::regtype)
GROUP BY key ORDER BY key = 'body' DESC, sum(length(value)) DESC NULLS LAST LIMIT 1
SQL
}

# Sets COLUMN, unless the user has. LOAD_OPTIONS holds options for "invidx load".
serve_input() {
	local options

	[[ -z ${INPUT:-} || -e $INPUT ]] || die "INPUT does not exist: $INPUT"
	sandbox_install
	sandbox_start 'fsync = off' 'maintenance_work_mem = 256MB' 'max_wal_size = 4GB'
	sql -c 'CREATE EXTENSION invidx'
	if [[ -z ${INPUT:-} ]]; then
		sql -f "$checkout/examples/sample.sql"
	else
		read -ra options <<<"${LOAD_OPTIONS:-}"
		invidx load "${options[@]}" -- posts "$INPUT" ||
			die "the input was not loaded; options for the loader go in LOAD_OPTIONS='...'"
	fi
	COLUMN=${COLUMN:-$(find_text_column)}
	[[ -n $COLUMN ]] || die "the input holds no text"
	[[ $COLUMN == body ]] || say "indexing the column \"$COLUMN\"; COLUMN=name chooses another"
}
