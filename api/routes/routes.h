/* The first step of each route. router.c has their paths. */
#pragma once

#include "api/exchange.h"

Step post_op;         /* ops.c */
Step get_ops, get_op; /* catalogue.c */
Step get_health;      /* health.c */
