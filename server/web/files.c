#include "server/web/files.h"

const WebFile web_files[] = {{0}};
