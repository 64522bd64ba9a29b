# The example's search page, in headless Chromium. SCREENSHOTS names a folder for pictures of it.
use strict;
use warnings;

use HTTP::Tiny;
use Invidx::Test qw(start_node succeeds);
use IPC::Run;
use JSON::PP;
use MIME::Base64;
use PostgreSQL::Test::Utils;
use Test::More;

plan skip_all => 'needs chromium-driver and python3-psycopg'
  unless succeeds(qw(chromedriver --version)) && succeeds(qw(/usr/bin/python3 -c), 'import psycopg');

my $markup = '<img src=x onerror="document.title = 1"><script>document.title = 2</script>';
my $node = start_node('main');

$node->safe_psql(
	'postgres', qq{
	\\set column body
	\\i examples/sample.sql
	INSERT INTO posts VALUES (13, '<i>b</i>', now(), '$markup', 'A model $markup');
	INSERT INTO posts SELECT i, 'more', now(), 'Post ' || i, 'one more model, with a few words'
	FROM generate_series(14, 25) i;
	\\i examples/forum/adapt.sql
	\\i examples/forum/search.sql});
local $ENV{PGPORT} = $node->port;

my (@processes, $session);

# Starts a program that prints its port, and returns its address.
sub serve
{
	my ($pattern, @command) = @_;
	my $output = q{};
	my $timeout = IPC::Run::timeout($PostgreSQL::Test::Utils::timeout_default);

	push @processes, IPC::Run::start(\@command, '>', \$output, $timeout);
	$processes[-1]->pump until $output =~ $pattern;
	return 'http://127.0.0.1:' . ($output =~ $pattern)[0];
}

END
{
	local $? = $?;
	HTTP::Tiny->new(http_proxy => undef)->delete($session) if $session;
	$_->kill_kill for @processes;
}

sub post
{
	my ($url, %body) = @_;
	my $response = HTTP::Tiny->new(http_proxy => undef)->post($url, { content => encode_json(\%body) });

	die "$url: $response->{content}" unless $response->{success};
	return decode_json($response->{content})->{value};
}

my $app = serve(qr/127\.0\.0\.1:(\d+)\//, qw(/usr/bin/python3 examples/forum/app.py));
my $driver = serve(qr/successfully on port (\d+)\./, qw(chromedriver --port=0));
my @flags = qw(--headless --disable-gpu --disable-quic --disable-background-networking
  --disable-component-update --disable-sync);
push @flags, '--window-size=900,1100';

$session = "$driver/session/"
  . post("$driver/session", capabilities => { alwaysMatch => { 'goog:chromeOptions' => { args => \@flags } } })
  ->{sessionId};
post("$session/timeouts", implicit => 30_000);

sub element
{
	return "$session/element/" . (values %{ post("$session/element", using => 'xpath', value => shift) })[0];
}

sub script { return post("$session/execute/sync", script => shift, args => [@_]) }

sub texts { return script('return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)', shift) }

sub click { return post(element('//a[.="' . shift . '"]') . '/click') }

sub wait_for_status { return element('//*[@id="status"][.="' . shift . '"]') }

sub screenshot
{
	my ($name) = @_;

	return unless $ENV{SCREENSHOTS};
	my $picture = post("$session/goog/cdp/execute", cmd => 'Page.captureScreenshot', params => {});
	return append_to_file("$ENV{SCREENSHOTS}/$name.png", decode_base64($picture->{data}));
}

post("$session/url", url => $app);
post(element('//input') . '/value', text => 'mod');
click('model');
wait_for_status('16 found');
element('//details[not(@hidden)]');
screenshot('search');
is(@{ texts('article') }, 10, 'a completion leads to a full page');
is_deeply([ grep { lc ne 'model' } @{ texts('mark') } ], [], 'only the word is marked');
is_deeply(texts('#boards a'), [ 'all', 'more (12)', 'models (3)', '<i>b</i> (1)' ], 'counts by board');
like(texts('code')->[0], qr/^2-->2  3-->1  4-->1  13-->1 /, "the word's postings");

click('Next');
element('//a[.="Previous"]');
is(@{ texts('article') }, 6, 'the second page');

click('<i>b</i> (1)');
wait_for_status('1 found');
screenshot('markup');
is_deeply(texts('h2, article p'), [ $markup, "A model $markup" ], 'markup is shown as text');
is(script('return document.title'), 'Search with invidx', 'and is not run');

post("$session/url", url => "$app/?q=nlme");
click('similar posts');
element('//*[@id="status"][contains(., "like #3")]');
screenshot('similar');
is(texts('h2')->[0], 'Mixed model with lme', 'the most similar post');

done_testing;
