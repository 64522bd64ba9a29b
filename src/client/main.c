/*
 * main.c
 *		The command line of the invidx client.
 */
#include "postgres_fe.h"

#include <limits.h>

#include "common/logging.h"
#include "common/string.h"
#include "getopt_long.h"

#include "client/command.h"
#include "client/session.h"

/* Options with no short form; the letters only tell them apart. */
#define OPT_COLUMNS 'C'
#define OPT_DELIMITER 'D'
#define OPT_DOC 'O'
#define OPT_HELP 'H'
#define OPT_LINES 'L'
#define OPT_SKIP 'S'

#define SHORT_OPTIONS "a:c:d:E:f:h:k:m:p:qU:VwW"
#define COMMON_OPTIONS "dhpqUwW"

typedef struct Command
{
	const char *name;
	void (*run)(const Options *options);
	const char *synopsis;
	int min_operands; /* after the table */
	int max_operands;
	char options[8]; /* beside COMMON_OPTIONS */
} Command;

/* clang-format off */
static const Command commands[] = {
	{"load", run_load, "TABLE PATH", 1, 1, {'E', OPT_LINES, OPT_DELIMITER, OPT_SKIP, OPT_COLUMNS}},
	{"export", run_export, "TABLE", 0, 0, {'c', OPT_DOC, 'a', 'f'}},
	{"import", run_import, "TABLE PATH...", 1, INT_MAX, {'E', 'f'}},
	{"search", run_search, "TABLE QUERY...", 1, INT_MAX, {'c', OPT_DOC, 'a', 'm', 'k'}},
};

static const struct option long_options[] = {
	{"analyzer", required_argument, NULL, 'a'},
	{"column", required_argument, NULL, 'c'},
	{"columns", required_argument, NULL, OPT_COLUMNS},
	{"dbname", required_argument, NULL, 'd'},
	{"delimiter", required_argument, NULL, OPT_DELIMITER},
	{"doc", required_argument, NULL, OPT_DOC},
	{"encoding", required_argument, NULL, 'E'},
	{"format", required_argument, NULL, 'f'},
	{"help", no_argument, NULL, OPT_HELP},
	{"host", required_argument, NULL, 'h'},
	{"limit", required_argument, NULL, 'k'},
	{"lines", no_argument, NULL, OPT_LINES},
	{"match", required_argument, NULL, 'm'},
	{"no-password", no_argument, NULL, 'w'},
	{"password", no_argument, NULL, 'W'},
	{"port", required_argument, NULL, 'p'},
	{"quiet", no_argument, NULL, 'q'},
	{"skip", required_argument, NULL, OPT_SKIP},
	{"username", required_argument, NULL, 'U'},
	{"version", no_argument, NULL, 'V'},
	{NULL, 0, NULL, 0},
};
/* clang-format on */

static const char help[] =
	"invidx loads text into PostgreSQL, searches it, and moves postings to and from Hadoop.\n"
	"\n"
	"Usage:\n"
	"  invidx load   TABLE PATH      create TABLE from a folder of text files, or a CSV file\n"
	"  invidx export TABLE           write TABLE's postings, as Hadoop's part-r-00000\n"
	"  invidx import TABLE PATH...   create TABLE from part-r-* files, or folders of them\n"
	"  invidx search TABLE QUERY...  print the best documents and their scores\n"
	"A PATH of - is standard input. Put -- before a QUERY that starts with a dash.\n"
	"\n"
	"Options for load:\n"
	"  -E, --encoding=NAME     the files' encoding (default: UTF-8); for import too\n"
	"      --lines             a row for each line of text, of a folder or of one file\n"
	"      --delimiter=CHAR    CSV: the character between fields, or \"tab\" (default: detect)\n"
	"      --skip=N            CSV: ignore the first N rows\n"
	"      --columns=A,B,...   CSV: the column names, for a file with no header\n"
	"\n"
	"Options for export and search:\n"
	"  -c, --column=NAME       the column that holds the text (default: body)\n"
	"      --doc=NAME          the column that names documents (default: the primary key, or id)\n"
	"  -a, --analyzer=TEXT     how text is cut into words (default: the column's analyzer)\n"
	"  -f, --format=NAME       export: postings (default) or counts; import: detected by default\n"
	"  -m, --match=NAME        search: all (default), any or phrase\n"
	"  -k, --limit=N           search: how many documents (default: 10)\n"
	"\n"
	"Connection options, as in psql; PGHOST and the like apply too:\n"
	"  -d, --dbname=DBNAME     database name, connection string or URI\n"
	"  -h, --host=HOSTNAME     server host or socket directory\n"
	"  -p, --port=PORT         server port\n"
	"  -U, --username=NAME     database user name\n"
	"  -w, --no-password       never prompt for a password\n"
	"  -W, --password          always prompt for a password\n"
	"\n"
	"General options:\n"
	"  -q, --quiet             print no progress and no summary\n"
	"  -V, --version           print the version, then exit\n"
	"  -?, --help              show this help, then exit\n"
	"\n"
	"Exit status: 0 on success, 1 if the command failed, 2 for a wrong command line, and\n"
	"3 if there was no connection.\n";

static void
exit_with_usage_hint(void)
{
	pg_log_error_hint("Try \"invidx --help\" for more information.");
	exit(EXIT_USAGE);
}

#define usage_error(...) (pg_log_error(__VA_ARGS__), exit_with_usage_hint())

static int
parse_count(const char *option, const char *value)
{
	char *end;
	int count;

	errno = 0;
	count = strtoint(value, &end, 10);
	if (errno != 0 || end == value || *end != '\0' || count < 0)
		usage_error("%s takes a whole number, not \"%s\"", option, value);
	return count;
}

static char
parse_delimiter(const char *value)
{
	if (strcmp(value, "tab") == 0 || strcmp(value, "\\t") == 0)
		return '\t';
	if (strlen(value) != 1 || IS_HIGHBIT_SET(value[0]) || strchr("\"\r\n", value[0]))
		usage_error("--delimiter takes \"tab\" or one ASCII character other than a quote");
	return value[0];
}

static void
set_option(Options *options, int letter, const char *value)
{
	switch (letter)
	{
		case 'a':
			options->analyzer = value;
			break;
		case 'c':
			options->column = value;
			break;
		case 'd':
			options->dbname = value;
			break;
		case 'E':
			options->encoding = value;
			break;
		case 'f':
			if (strcmp(value, "postings") != 0 && strcmp(value, "counts") != 0)
				usage_error("--format takes postings or counts, not \"%s\"", value);
			options->format = value;
			break;
		case 'h':
			options->host = value;
			break;
		case 'k':
			options->limit = parse_count("--limit", value);
			break;
		case 'm':
			options->match = value;
			break;
		case 'p':
			options->port = value;
			break;
		case 'q':
			options->quiet = true;
			break;
		case 'U':
			options->username = value;
			break;
		case 'w':
			options->no_password = true;
			break;
		case 'W':
			options->force_password = true;
			break;
		case OPT_COLUMNS:
			options->column_names = value;
			break;
		case OPT_DELIMITER:
			options->delimiter = parse_delimiter(value);
			break;
		case OPT_DOC:
			options->doc = value;
			break;
		case OPT_LINES:
			options->by_line = true;
			break;
		case OPT_SKIP:
			options->skip = parse_count("--skip", value);
			break;
		case OPT_HELP:
			fputs(help, stdout);
			exit(EXIT_SUCCESS);
		case 'V':
			puts("invidx " INVIDX_VERSION);
			exit(EXIT_SUCCESS);
		default:
			/* getopt_long has said what is wrong. */
			exit_with_usage_hint();
	}
}

static const Command *
find_command(const char *name)
{
	for (int i = 0; i < lengthof(commands); i++)
		if (strcmp(commands[i].name, name) == 0)
			return &commands[i];
	usage_error("unknown command \"%s\": use load, export, import or search", name);
	pg_unreachable();
}

static const Command *
parse_command_line(int argc, char **argv, Options *options)
{
	bool given[UCHAR_MAX + 1] = {false};
	const Command *command;
	int letter;

	if (argc > 1 && strcmp(argv[1], "-?") == 0)
		set_option(options, OPT_HELP, NULL);
	while ((letter = getopt_long(argc, argv, SHORT_OPTIONS, long_options, NULL)) != -1)
	{
		set_option(options, letter, optarg);
		given[letter] = true;
	}
	if (optind == argc)
		usage_error("no command was given");

	command = find_command(argv[optind]);
	options->noperands = argc - optind - 2;
	if (options->noperands < command->min_operands || options->noperands > command->max_operands)
		usage_error("usage: invidx %s %s", command->name, command->synopsis);
	options->table = argv[optind + 1];
	options->operands = &argv[optind + 2];

	for (const struct option *option = long_options; option->name; option++)
		if (given[option->val] && !strchr(COMMON_OPTIONS, option->val) &&
			!strchr(command->options, option->val))
			usage_error("--%s does not apply to %s", option->name, command->name);
	return command;
}

int
main(int argc, char **argv)
{
	Options options = {.column = "body", .match = "all", .limit = 10};
	const Command *command;

	pg_logging_init(argv[0]);
	command = parse_command_line(argc, argv, &options);
	if (options.quiet)
		pg_logging_set_level(PG_LOG_WARNING);

	session_open(&options);
	command->run(&options);
	session_close();

	if (fflush(stdout) != 0)
		pg_fatal("could not write to standard output: %m");
	return EXIT_SUCCESS;
}
