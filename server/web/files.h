#pragma once

#include "api/web_file.h"

extern const WebFile web_files[];
