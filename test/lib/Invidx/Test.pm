# What the TAP tests share, on top of PostgreSQL::Test::Cluster.
package Invidx::Test;

use strict;
use warnings;

use Exporter qw(import);
use IPC::Run;
use PostgreSQL::Test::Cluster;

our @EXPORT_OK = qw(start_node start_standby succeeds);

# start_node(NAME, conf => TEXT, ...): a running UTF-8 server, with the extension in its database
# "postgres". Further arguments go to the node's init method.
sub start_node
{
	my ($name, %options) = @_;
	my $conf = delete $options{conf} // q{};
	my $node = PostgreSQL::Test::Cluster->new($name);

	$node->init(extra => [ '--encoding=UTF8', '--no-locale' ], %options);
	$node->append_conf('postgresql.conf', "log_statement = none\nshared_buffers = 32MB\n$conf");
	$node->start;
	$node->safe_psql('postgres', 'CREATE EXTENSION invidx');
	return $node;
}

# start_standby(PRIMARY, NAME, conf => TEXT): a running streaming standby of a node that was
# started with allows_streaming => 1.
sub start_standby
{
	my ($primary, $name, %options) = @_;
	my $node = PostgreSQL::Test::Cluster->new($name);

	$primary->backup($name);
	$node->init_from_backup($primary, $name, has_streaming => 1);
	$node->append_conf('postgresql.conf', $options{conf} // q{});
	$node->start;
	return $node;
}

# succeeds(COMMAND...): whether a program is installed and exits with 0.
sub succeeds
{
	my @command = @_;

	return eval { IPC::Run::run(\@command, '>&', \my $output) };
}

1;
