#pragma once

#include "api/pipeline/route.h"

extern const Route kserve_routes[];
