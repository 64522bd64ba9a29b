# The programs in docs/recipes.md, each skipped where its driver is not installed.
use strict;
use warnings;

use File::Basename qw(dirname);
use File::Path qw(make_path);
use Invidx::Test qw(start_node succeeds);
use IPC::Run;
use PostgreSQL::Test::Utils;
use Test::More;

my $python = '/usr/bin/python3';
my $pgbouncer = '/usr/sbin/pgbouncer';
my $page = slurp_file('docs/recipes.md');
my $node = start_node('main');
my $user = getpwuid $>;
my $hits = qr{\A3 Use nlme for a <mark>mixed.*\n2 How do I fit a <mark>mixed.*\n\z};

sub sql { return $node->safe_psql('postgres', shift) }

sub write_file
{
	my ($path, $text) = @_;

	make_path(dirname($path));
	return append_to_file($path, $text);
}

sub recipe
{
	my ($name, $probe, $test) = @_;

	return subtest $name => sub {
		plan skip_all => "$name is not installed" unless succeeds(@$probe);
		$test->();
	};
}

sub prints
{
	my ($command, $expected) = @_;

	return command_checks_all($command, 0, [$expected], [], $command->[1]);
}

sql("\\i examples/sample.sql\n" . join q{}, ($page =~ /^```sql\n(.*?)^```/msg)[0]);
local @ENV{qw(PGPORT PGUSER)} = ($node->port, $user);

# A block whose first line is a comment with a file's name is that file.
chdir PostgreSQL::Test::Utils::tempdir or die "could not change directory: $!";
write_file($1, $2) while $page =~ m{^```\w+\n(?:#|//|;) (\S+)\n(.*?)^```}msg;

recipe('psycopg', [ $python, '-c', 'import psycopg' ], sub { prints([ $python, 'with_psycopg.py' ], $hits) });

# An import does not look in NODE_PATH.
symlink $ENV{NODE_PATH}, 'node_modules' if $ENV{NODE_PATH};
recipe('node-postgres', [ 'node', '-e', 'require("pg")' ], sub { prints([ 'node', 'with_node.mjs' ], $hits) });

recipe(
	'Django',
	[ $python, '-c', 'import django, psycopg2' ],
	sub {
		write_file($_, q{}) for qw(forum/__init__.py forum/migrations/__init__.py);
		write_file('use_django.py', <<'PYTHON');
import django
from django.conf import settings
from django.core.management import call_command

settings.configure(INSTALLED_APPS=["forum"], DEFAULT_AUTO_FIELD="django.db.models.AutoField",
                   DATABASES={"default": {"ENGINE": "django.db.backends.postgresql", "NAME": "blog"}})
django.setup()
call_command("makemigrations", verbosity=0)
call_command("migrate", verbosity=0)

from forum.models import Post, search
for body in ["a pear and an apple", "plum", "apple apple"]:
    Post.objects.create(body=body)
print([post.id for post in search("Apple")])
PYTHON
		sql('CREATE DATABASE blog');
		prints([ $python, 'use_django.py' ], qr/^\[3, 1\]$/);
	});

recipe(
	'SQLAlchemy',
	[ $python, '-c', 'import alembic, psycopg2' ],
	sub {
		write_file('alembic.ini', "[alembic]\nscript_location = alembic\n");
		write_file('alembic/env.py', <<'PYTHON');
from alembic import context
from sqlalchemy import create_engine

with create_engine("postgresql://").begin() as connection:
    context.configure(connection=connection)
    context.run_migrations()
PYTHON
		command_ok([qw(/usr/bin/alembic upgrade head)], 'the migration');
		prints([ $python, 'with_sqlalchemy.py' ], qr/\A2\n3\n\z/);
	});

recipe(
	'PgBouncer',
	[ $pgbouncer, '--version' ],
	sub {
		my ($host, $port) = ($node->host, $node->port);
		my $sockets = PostgreSQL::Test::Utils::tempdir_short;
		my $log = q{};

		write_file('users', qq{"$user" ""\n});
		write_file('pgbouncer.ini', <<"INI");
unix_socket_dir = $sockets
listen_port = $port
auth_type = trust
auth_file = users
default_pool_size = 2
[databases]
postgres = host=$host port=$port
INI
		my $pool = IPC::Run::start([ $pgbouncer, 'pgbouncer.ini' ], '2>', \$log, IPC::Run::timeout(60));
		$pool->pump until $log =~ /process up/;

		# Eight clients share two connections. A wrong answer divides by zero.
		write_file('search.sql', <<'SQL');
SELECT 1 / (id = 3)::int FROM (SELECT id, invidx_score(body, '"mixed model"') AS score FROM posts
                               WHERE body @@@ '"mixed model"' ORDER BY score DESC LIMIT 1) best;
SQL
		prints([ qw(pgbench -n -M extended -c 8 -t 25 -f search.sql -h), $sockets ], qr{processed: 200/200});
		$pool->kill_kill;
	});

is(sql(($page =~ /^```sql\n(.*?)^```/msg)[1] . q{EXECUTE exact('read csv file')}), 5, 'exact search');

chdir '/';
done_testing;
