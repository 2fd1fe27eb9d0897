/* Executing a program with one request's inputs: what its free names and its imports mean. */
#pragma once

#include "api/program/program.h"
#include "api/program/python/value.h"

/* Start it as {{task}, program, inputs}. */
typedef struct Scope {
    Python python; /* first, so that a Python * is a Scope * */
    const Program *program;
    const ProgramInputs *inputs;
    Value *variables; /* each is made when it is first read */
} Scope;

/* Starts `python.trace`, and gives the program's value. */
Value scope_execute(Scope *scope);
