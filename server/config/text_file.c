#include "server/config/text_file.h"

#include "core/base/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_FILE_SIZE MIB

char *text_file_read(const char *path, const char *setting) {
    FILE *file = fopen(path, "re");
    char *text = file ? calloc(MAX_FILE_SIZE + 1, 1) : NULL;
    size_t length = text ? fread(text, 1, MAX_FILE_SIZE, file) : 0;
    const char *problem = !text || ferror(file)     ? strerror(errno)
                          : length == MAX_FILE_SIZE ? "it is longer than 1M"
                          : strlen(text) < length   ? "it is not text in UTF-8"
                                                    : NULL;
    /* A key is easily given in place of its file's name. */
    const char *shown = !file && strstr(setting, "key") ? "the file" : path;
    if (file)
        fclose(file);
    if (problem || !text) {
        fprintf(stderr, "tensord: cannot read %s: %s (--%s)\n", shown, problem, setting);
        free(text);
        return NULL;
    }
    Text content = text_unmarked((Text){text, length + 1});
    return memmove(text, content.bytes, content.length);
}
