/*
 * session.c
 *		The client's one connection.
 */
#include "postgres_fe.h"

#include <signal.h>

#include "common/logging.h"
#include "common/string.h"
#include "lib/stringinfo.h"

#include "client/progress.h"
#include "client/session.h"

static PGconn *connection;
static PGcancel *cancel;

void
session_fail(const PGresult *result, const char *place)
{
	const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
	const char *detail = PQresultErrorField(result, PG_DIAG_MESSAGE_DETAIL);
	const char *hint = PQresultErrorField(result, PG_DIAG_MESSAGE_HINT);

	progress_clear();
	pg_log_error("%s%s%s", place ? place : "", place ? ": " : "",
				 message ? message : PQerrorMessage(connection));
	if (detail)
		pg_log_error_detail("%s", detail);
	if (hint)
		pg_log_error_hint("%s", hint);
	exit(PQstatus(connection) == CONNECTION_OK ? EXIT_FAILURE : EXIT_NO_CONNECTION);
}

/* The server would not notice that the client is gone until it had something to send. */
static void
cancel_and_die(int signal_number)
{
	char message[256];

	/* NOLINTNEXTLINE(bugprone-signal-handler,cert-*): libpq documents it as signal-safe */
	PQcancel(cancel, message, sizeof(message));
	signal(signal_number, SIG_DFL);
	raise(signal_number);
}

static PGconn *
try_connect(const Options *options, const char *password)
{
	/* A connection string in dbname overrides only what comes before it. */
	const char *keywords[] = {"host",
							  "port",
							  "user",
							  "fallback_application_name",
							  "password",
							  "dbname",
							  "client_encoding",
							  NULL};
	const char *values[] = {options->host, options->port, options->username,
							"invidx",      password,      options->dbname,
							"UTF8",        NULL};

	return PQconnectdbParams(keywords, values, true);
}

void
session_open(const Options *options)
{
	char *password = options->force_password ? simple_prompt("Password: ", false) : NULL;

	connection = try_connect(options, password);
	if (PQconnectionNeedsPassword(connection) && !password && !options->no_password)
	{
		PQfinish(connection);
		password = simple_prompt("Password: ", false);
		connection = try_connect(options, password);
	}
	free(password);
	if (PQstatus(connection) != CONNECTION_OK)
		session_fail(NULL, NULL);

	cancel = PQgetCancel(connection);
	signal(SIGINT, cancel_and_die);
	signal(SIGTERM, cancel_and_die);
	session_run("BEGIN");
}

void
session_close(void)
{
	session_run("COMMIT");
	PQfinish(connection);
}

PGconn *
session_connection(void)
{
	return connection;
}

PGresult *
session_check(PGresult *result)
{
	if (PQresultStatus(result) == PGRES_FATAL_ERROR)
		session_fail(result, NULL);
	return result;
}

void
session_run(const char *format, ...)
{
	StringInfoData sql;
	int needed = 0;

	initStringInfo(&sql);
	do
	{
		va_list arguments;

		enlargeStringInfo(&sql, needed);
		va_start(arguments, format);
		needed = appendStringInfoVA(&sql, format, arguments);
		va_end(arguments);
	} while (needed > 0);

	PQclear(session_check(PQexec(connection, sql.data)));
	pfree(sql.data);
}

static const char *
check_quoted(const char *quoted)
{
	if (!quoted)
		session_fail(NULL, NULL);
	return quoted;
}

const char *
quote_name(const char *name)
{
	return check_quoted(PQescapeIdentifier(connection, name, strlen(name)));
}

const char *
quote_value(const char *value_or_null)
{
	if (!value_or_null)
		return "NULL";
	return check_quoted(PQescapeLiteral(connection, value_or_null, strlen(value_or_null)));
}

/* The first value of a query with one parameter, or NULL if it returns no row. */
static const char *
select_value(const char *sql, const char *parameter)
{
	PGresult *result =
		session_check(PQexecParams(connection, sql, 1, NULL, &parameter, NULL, NULL, 0));
	char *value = PQntuples(result) > 0 ? pg_strdup(PQgetvalue(result, 0, 0)) : NULL;

	PQclear(result);
	return value;
}

const char *
quote_table(const char *name_as_in_sql)
{
	return select_value("SELECT pg_catalog.string_agg(pg_catalog.quote_ident(part), '.') "
						"FROM pg_catalog.unnest(pg_catalog.parse_ident($1)) part",
						name_as_in_sql);
}

const char *
extension_schema(void)
{
	const char *schema =
		select_value("SELECT extnamespace::pg_catalog.regnamespace FROM pg_catalog.pg_extension "
					 "WHERE extname OPERATOR(pg_catalog.=) $1",
					 "invidx");

	if (!schema)
	{
		pg_log_error("database \"%s\" does not have the invidx extension", PQdb(connection));
		pg_log_error_hint("Run CREATE EXTENSION invidx in it.");
		exit(EXIT_FAILURE);
	}
	return schema;
}
