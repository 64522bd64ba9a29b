/*
 * input.h
 *		The user's files, as text.
 */
#ifndef INVIDX_CLIENT_INPUT_H
#define INVIDX_CLIENT_INPUT_H

/* A whole file in valid UTF-8, less its byte-order mark. It is not NUL-terminated. */
typedef struct Input
{
	const char *name;
	const char *start;
	const char *end;
	void *mapping;
	size_t mapping_size;
} Input;

typedef struct FileList
{
	char **paths;
	int count;
	int capacity;
} FileList;

/* A path of "-" is standard input, and a NULL encoding is UTF-8. */
extern void input_open(Input *input, const char *path, const char *encoding);
extern void input_close(Input *input);

/* "name:line" of a place in the text, for a message. */
extern char *input_place(const Input *input, const char *place);

/* A line ends with LF, CR LF or CR. */
extern const char *find_line_end(const char *place, const char *end);
extern const char *skip_line_end(const char *line_end, const char *end);

extern bool is_folder(const char *path);

/* Adds the files under a folder whose names match a shell pattern. Hidden ones are left out. */
extern void list_files(FileList *list, const char *folder, const char *pattern);
extern void add_file(FileList *list, const char *path);

#endif
