/*
 * progress.c
 *		A line of progress on standard error, if that is a terminal.
 */
#include "postgres_fe.h"

#include <unistd.h>

#include "common/logging.h"

#include "client/progress.h"

static int last_percent = -1;
static bool on_screen;

void
progress_show(uint64 done, uint64 total, const char *unit)
{
	int percent = (int) (done * 100 / Max(total, 1));

	if (percent == last_percent)
		return;
	last_percent = percent;
	if (__pg_log_level > PG_LOG_INFO || !isatty(STDERR_FILENO))
		return;
	fprintf(stderr, "\r\033[K%d%% of " UINT64_FORMAT " %s", percent, total, unit);
	on_screen = true;
}

void
progress_clear(void)
{
	if (on_screen)
		fputs("\r\033[K", stderr);
	on_screen = false;
}
