# shellcheck shell=bash
# A throwaway PostgreSQL installation with invidx in it, removed when the calling script exits.
#
#	$sandbox/src	a copy of the checkout, where the build runs
#	$sandbox/pg		a copy of PostgreSQL, which finds its files relative to its programs
#	$sandbox/run	data directories and the socket, private to the user who runs the server
#
# Working on copies leaves the checkout and the system's PostgreSQL untouched, and lets the server
# run as another user even where that user could not read them.

checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck source=scripts/lib/packages.sh
source "$checkout/scripts/lib/packages.sh"

make_arguments=(${CHOSEN_CC:+"CC=$CHOSEN_CC"})

# PostgreSQL refuses to run as root.
as_server_user() {
	if ((EUID == 0)); then
		setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups \
			env -C "$sandbox/src" HOME="$sandbox/run" USER=nobody LOGNAME=nobody "$@"
	else
		env -C "$sandbox/src" "$@"
	fi
}

remove_sandbox() {
	local pid_file

	trap '' INT TERM HUP PIPE
	while read -r pid_file; do
		as_server_user pg_ctl -s -m immediate -D "${pid_file%/*}" stop 2>/dev/null || true
	done < <(find "$sandbox/run" -name postmaster.pid)
	rm -rf "$sandbox"
}

create_sandbox() {
	local parent=${TMPDIR:-/tmp}

	# A socket's path must be short, and PGXS and the TAP modules do not quote theirs.
	[[ $parent =~ ^/[[:alnum:]/._-]{1,40}$ ]] &&
		{ ((EUID != 0)) || setpriv --reuid=nobody --clear-groups --regid="$(id -g nobody)" \
			test -x "$parent"; } || parent=/tmp
	umask 022
	sandbox=$(mktemp -d "$parent/invidx.XXXXXX")
	mkdir "$sandbox/src" "$sandbox/pg"
	mkdir -m 700 "$sandbox/run"
	trap remove_sandbox EXIT
	trap 'exit 130' INT
	trap 'exit 143' TERM HUP PIPE
	chmod 755 "$sandbox"
	((EUID != 0)) || chown nobody "$sandbox/run"
}

# copy_into DIRECTORY TAR_ARGUMENT...: copies files, with their times, for every user to read.
copy_into() {
	tar -c --mode=u+w,a+rX "${@:2}" | tar -x --no-same-owner -C "$1"
}

# conda's build cannot find its files that way. conda writes its prefix into the programs, over a
# long placeholder, which leaves room to put the copy's directory in front.
relocate_conda() {
	ROOT=$sandbox/pg PREFIX=$1 perl -0777 -pi -e \
		'$n = length $ENV{ROOT}; s/(\Q$ENV{PREFIX}\E[^\0]*\0)\0{$n}/$ENV{ROOT}$1/g' \
		"$sandbox/pg$1"/bin/{initdb,pg_config,postgres}
}

copy_postgres() {
	local directories bindir

	mapfile -t directories < <("$PG_CONFIG" --bindir --pkglibdir --sharedir | sort -u)
	copy_into "$sandbox/pg" -C / --exclude=bitcode --exclude=gcc --exclude='*.a' \
		--exclude='*-conda-*' "${directories[@]#/}"
	bindir=$("$PG_CONFIG" --bindir)
	[[ ! -d $bindir/../conda-meta ]] || relocate_conda "${bindir%/bin}"
	PATH=$sandbox/pg$bindir:$PATH
}

# Objects that are up to date in the checkout are copied too, and so are not compiled again.
copy_checkout() {
	local entry entries=()

	for entry in Makefile invidx.control .built-for README.md src sql expected test docs examples; do
		[[ ! -e $checkout/$entry ]] || entries+=("$entry")
	done
	copy_into "$sandbox/src" -C "$checkout" "${entries[@]}"
}

install_invidx() {
	say "building for $("$PG_CONFIG" --version)"
	make -s -C "$sandbox/src" -j "$(nproc)" install DESTDIR="$sandbox/pg" "${make_arguments[@]}" >&2
}

# Builds invidx, and puts the copy of PostgreSQL first on PATH.
sandbox_install() {
	local name

	need_postgres
	# No setting may point a program at one of the user's own servers.
	for name in $(compgen -e PG); do
		[[ $name == PG_* ]] || unset "$name"
	done
	unset MAKEFLAGS MFLAGS MAKELEVEL
	create_sandbox
	copy_checkout
	copy_postgres
	install_invidx
	export TMPDIR=$sandbox/run
}

# preload_sanitizers COMPILER LIBRARY
# The server was not built with AddressSanitizer, so its library is preloaded. An empty module
# starts it before any other library's constructor can, which may deadlock inside the C library.
# PostgreSQL frees little before it exits, and measures its stack by the addresses of locals.
preload_sanitizers() {
	"$1" -shared -fsanitize=address -Wl,-z,initfirst -x c /dev/null -o "$sandbox/start.so"
	LD_PRELOAD="$2 $sandbox/start.so"
	export LD_PRELOAD
	export ASAN_OPTIONS=abort_on_error=1:detect_leaks=0:detect_stack_use_after_return=0
	export UBSAN_OPTIONS=abort_on_error=1:print_stacktrace=1
}

# start_server NAME PORT [SETTING...]: starts a server, and points libpq's environment at it.
start_server() {
	local data=$sandbox/run/$1 log=$sandbox/run/$1.log

	export PGHOST=$sandbox/run PGPORT=$2 PGUSER=postgres PGDATABASE=postgres
	as_server_user env LC_ALL=C initdb --no-sync --auth=trust --username=postgres \
		--encoding=UTF8 --locale=C.UTF-8 "$data" >/dev/null
	printf '%s\n' "listen_addresses = ''" "unix_socket_directories = '$PGHOST'" "${@:3}" \
		>>"$data/postgresql.conf"
	as_server_user pg_ctl -s -w -D "$data" -l "$log" start ||
		die "the server did not start: $(cat "$log")"
}

# sandbox_start [SETTING...]: the same, for a script that needs only one.
sandbox_start() { start_server server 5432 "$@"; }

sql() { PGCLIENTENCODING=UTF8 psql -Xq -v ON_ERROR_STOP=1 "$@"; }
