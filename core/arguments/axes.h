/* Reading axis arguments, with the messages that every op gives for a wrong one. */
#pragma once

#include "core/op/op.h"

/* Checks an ARG_INTEGER against the rank of `shape`, and makes it positive. */
bool call_axis(Call *call, int argument, const Shape *shape, int *axis);

/* Reads an ARG_INTEGERS as a set of the axes of `shape`. If it is absent, every axis. */
bool call_axes(Call *call, int argument, const Shape *shape, AxisSet *axes);

/* Fails unless an ARG_INTEGERS lists axes of `shape`, whose rank may be unknown, each once. */
bool call_check_distinct_axes(Call *call, int argument, const Shape *shape);

/* The `check` of an axis, or a list of them, of the op's first argument. */
bool check_axes(Call *call, int argument);
bool check_distinct_axes(Call *call, int argument);

/* What reducing `axes` leaves of a shape. */
Shape shape_reduced(const Shape *shape, AxisSet axes, bool keep_dims);
