#pragma once

/* The text of a small file, less any byte order mark, for the caller to free. If it fails, it
 * prints why and names the setting, but never quotes what may be a key. */
char *text_file_read(const char *path, const char *setting);
