/*
 * session.h
 *		The client's one connection. Every function here exits when the server reports an error.
 */
#ifndef INVIDX_CLIENT_SESSION_H
#define INVIDX_CLIENT_SESSION_H

#include "libpq-fe.h"

#include "client/command.h"

/* Everything between these two is one transaction. */
extern void session_open(const Options *options);
extern void session_close(void);

extern PGconn *session_connection(void);

/* Reports a failed result, or the connection's error if it is NULL.  "place" may be NULL too. */
extern void session_fail(const PGresult *result, const char *place) __attribute__((noreturn));

/* Returns the result, unless it is an error. */
extern PGresult *session_check(PGresult *result);
extern void session_run(const char *format, ...) pg_attribute_printf(1, 2);

/* These return SQL, which lasts as long as the program. */
extern const char *quote_name(const char *name);
extern const char *quote_value(const char *value_or_null);
extern const char *quote_table(const char *name_as_in_sql);
extern const char *extension_schema(void);

#endif
