/*
 * progress.h
 *		A line of progress on standard error, if that is a terminal.
 */
#ifndef INVIDX_CLIENT_PROGRESS_H
#define INVIDX_CLIENT_PROGRESS_H

extern void progress_show(uint64 done, uint64 total, const char *unit);
extern void progress_clear(void);

/* Reports a fault in the input, with a remedy, and exits. */
#define fatal_with_hint(hint, ...)                                                                 \
	(progress_clear(), pg_log_error(__VA_ARGS__), pg_log_error_hint("%s", hint), exit(EXIT_FAILURE))

#endif
