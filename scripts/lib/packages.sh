# shellcheck shell=bash
# Installs the Debian packages that a script needs.

# Where tools from conda-forge are kept between runs.
# shellcheck disable=SC2034
cache=${XDG_CACHE_HOME:-$HOME/.cache}/invidx

say() { echo "invidx: $*" >&2; }

die() {
	say "$@"
	exit 1
}

as_root() {
	if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Left alone, PostgreSQL's packages create a cluster and start or restart every one that exists.
# Two files forbid that for as long as apt runs; an administrator's own policy-rc.d stays in force.
apt_install() (
	local no_cluster=/etc/postgresql-common/createcluster.d/invidx.conf
	local no_start=/usr/sbin/policy-rc.d
	local temporary=("$no_cluster")

	trap 'as_root rm -f "${temporary[@]}"' EXIT
	echo 'create_main_cluster = off' | as_root install -D -m 644 /dev/stdin "$no_cluster"
	if [[ ! -e $no_start ]]; then
		temporary+=("$no_start")
		printf '#!/bin/sh\nexit 101\n' | as_root install -m 755 /dev/stdin "$no_start"
	fi
	as_root apt-get -qq update
	as_root env DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 \
		apt-get -qq -y --no-install-recommends --no-upgrade install "$@" >/dev/null
)

# need_packages NAME...: installs those that are missing. Without apt, they are the user's to supply.
need_packages() {
	local name missing=()

	command -v apt-get >/dev/null || return 0
	for name; do
		[[ $(dpkg-query -W -f '${db:Status-Status}\n' "$name" 2>/dev/null) =~ (^|$'\n')installed ]] ||
			missing+=("$name")
	done
	((${#missing[@]})) || return 0
	((EUID == 0)) || command -v sudo >/dev/null ||
		die "these packages are missing; install them as root: ${missing[*]}"
	say "installing the missing packages: ${missing[*]}"
	apt_install "${missing[@]}"
}

# The major version of Debian's PostgreSQL: the one that pg_config names, or else the default one.
debian_postgres_version() {
	if command -v "$PG_CONFIG" >/dev/null && [[ $("$PG_CONFIG" --version) =~ [0-9]+ ]]; then
		echo "${BASH_REMATCH[0]}"
	else
		need_packages postgresql-common
		/usr/share/postgresql-common/supported-versions | tail -n 1
	fi
}

# Makes sure that PG_CONFIG names a server that can be built for and run. One that did not come
# from Debian's packages is taken as it is.
need_postgres() {
	local bindir version

	export PG_CONFIG=${PG_CONFIG:-pg_config}
	bindir=$("$PG_CONFIG" --bindir 2>/dev/null) || [[ $PG_CONFIG == pg_config ]] ||
		die "could not run PG_CONFIG ($PG_CONFIG)"
	if [[ -z $bindir || $bindir == /usr/lib/postgresql/* ]] && command -v apt-get >/dev/null; then
		version=$(debian_postgres_version)
		need_packages gcc libc6-dev make libicu-dev libpq-dev \
			"postgresql-$version" "postgresql-server-dev-$version"
		bindir=/usr/lib/postgresql/$version/bin
	fi
	[[ -x $bindir/postgres ]] || die "no PostgreSQL server was found: install one, or set PG_CONFIG"
	PG_CONFIG=$bindir/pg_config
}

# need_conda PREFIX PACKAGE...: an environment from conda-forge, for what Debian does not carry.
need_conda() {
	local prefix=$1

	shift
	[[ ! -d $prefix/conda-meta ]] || return 0
	command -v micromamba >/dev/null || die "micromamba is needed to install $*"
	say "installing from conda-forge: $*"
	micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "$@" >&2
}
