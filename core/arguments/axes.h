/* Reading axis arguments, with the messages that every op gives for a wrong one. */
#pragma once

#include "core/op.h"

/* Checks an ARG_INTEGER against the rank of `shape`, and makes it positive. */
bool call_axis(Call *call, int argument, const Shape *shape, int *axis);

/* The same for an ARG_INTEGERS, in which none may repeat. If it is absent, every axis. */
bool call_axes(Call *call, int argument, const Shape *shape, AxisSet *axes);

/* The `infer` of an op that takes a tensor and then an axis, and keeps the shape. */
bool infer_along_axis(Call *call);

/* What reducing `axes` leaves of a shape. */
Shape shape_reduced(const Shape *shape, AxisSet axes, bool keep_dims);
