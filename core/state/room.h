/* Tensors with room to grow, so that catching up with an append costs only its rows. */
#pragma once

#include "core/tensor/tensor.h"

/* What lies after a tensor's end, where no reader looks, for appended rows to fill. */
typedef struct Room {
    size_t elements;
    size_t text_bytes; /* at the end of its buffer's `strings` */
} Room;

static inline bool room_holds(Room room, Room needed) {
    return needed.elements <= room.elements && needed.text_bytes <= room.text_bytes;
}

/* What the elements of a dense tensor take. */
Room room_taken(const Tensor *tensor);

/* What to leave after elements that take `taken`: a quarter more, so that moving them costs little
 * for each row, but never much of the memory that they leave free. */
Room room_to_spare(DType dtype, Room taken);

/* Gives a dense tensor a buffer for its elements and `spare` more. */
bool room_allocate(Task *task, Tensor *tensor, size_t spare);

/* For a string tensor whose text fills its `strings` in order, and which nobody shares yet: adds
 * `spare` bytes to those. */
bool room_add_text(Tensor *tensor, size_t spare);

/* Copies `from` into `into`, starting at element `at`, and its text if any into the start of the
 * room. That must hold it, and shrinks by as much. */
void room_fill(Room *room, const Tensor *into, size_t at, const Tensor *from);
