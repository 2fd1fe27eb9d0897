/* Series.str and Index.str. */
#pragma once

#include "api/program/pandas/frame.h"

FunctionBody text_accessor;
