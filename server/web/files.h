#pragma once

#include "api/http/web_file.h"

extern const WebFile web_files[];
