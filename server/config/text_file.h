/* Reading the small files that settings name: at the start, and again on a reload. */
#pragma once

#include "core/base/base.h"

/* What is wrong with a setting or its file, for stderr or the log. It starts empty. */
typedef struct Complaint {
    char text[1024];
} Complaint;

/* Replaces its text, and is false. */
bool complain(Complaint *complaint, const char *format, ...) PRINTF_LIKE(2);

/* Prints it, for a server that will not start, and is false. */
bool complaint_print(const Complaint *complaint);

/* Gives the text of a small file, less any byte order mark, for the caller to free. If it fails, it
 * complains and names the setting, but never quotes what may be a key. */
typedef char *TextFileReader(const char *path, const char *setting, Complaint *complaint);

TextFileReader text_file_read;
TextFileReader text_file_read_again; /* refuses a pipe, which would now be empty or never end */
