/* Zstandard, for answers. */
#pragma once

#include "api/codec/common/rope.h"

/* Makes one frame, since some clients read no further. So it works on one thread. */
bool zstd_pack(Task *task, const Rope *plain, Rope *packed);
