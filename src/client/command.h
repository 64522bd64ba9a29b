/*
 * command.h
 *		The client's commands, and the command line as they receive it.
 *
 * A command that fails reports why and exits. Whatever it wrote was in one transaction, which the
 * server then rolls back.
 */
#ifndef INVIDX_CLIENT_COMMAND_H
#define INVIDX_CLIENT_COMMAND_H

/* Beside EXIT_SUCCESS and EXIT_FAILURE */
#define EXIT_USAGE 2
#define EXIT_NO_CONNECTION 3

/* A string is NULL where its option was not given and has no default here. */
typedef struct Options
{
	const char *table;
	char **operands; /* those after the table */
	int noperands;
	bool quiet;

	const char *host;
	const char *port;
	const char *username;
	const char *dbname;
	bool force_password;
	bool no_password;

	const char *encoding;
	bool by_line;
	char delimiter;
	int skip;
	const char *column_names;

	const char *column;
	const char *doc;
	const char *analyzer;
	const char *format;
	const char *match;
	int limit;
} Options;

extern void run_load(const Options *options);
extern void run_import(const Options *options);
extern void run_export(const Options *options);
extern void run_search(const Options *options);

#endif
