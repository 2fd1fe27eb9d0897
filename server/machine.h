/* What this process may use of the machine, inside a container too. */
#pragma once

#include <stddef.h>

size_t machine_cpus(void);
size_t machine_memory(void);
