#include "server/config/text_file.h"

#include "core/base/text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_FILE_SIZE MIB

bool complain(Complaint *complaint, const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(complaint->text, sizeof complaint->text, format, values);
    va_end(values);
    return false;
}

bool complaint_print(const Complaint *complaint) {
    fprintf(stderr, "tensord: %s\n", complaint->text);
    return false;
}

char *text_file_read(const char *path, const char *setting, Complaint *complaint) {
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
        complain(complaint, "cannot read %s: %s (--%s)", shown, problem, setting);
        free(text);
        return NULL;
    }
    Text content = text_unmarked((Text){text, length + 1});
    return memmove(text, content.bytes, content.length);
}

char *text_file_read_again(const char *path, const char *setting, Complaint *complaint) {
    struct stat status;
    if (stat(path, &status) != 0 || S_ISREG(status.st_mode))
        return text_file_read(path, setting, complaint);
    complain(complaint, "cannot read %s again: it is not a regular file (--%s)", path, setting);
    return NULL;
}
