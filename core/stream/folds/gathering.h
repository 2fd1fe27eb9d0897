/* What the files of a folding share. Nothing else includes it. */
#pragma once

#include "core/stream/folds/fold.h"

typedef struct OpenPart OpenPart;

/* One or more rounds over a region of the input, which is whole along the folded axes. */
typedef struct Gathering {
    Pass pass; /* first */
    Folding *folding;
    Region source;
    Region origin;   /* the region of the input that `results` stand for, which holds `source` */
    Tensor *results; /* one for each output */
    OpenPart *open;
} Gathering;

/* Readies the first round. */
void gathering_aim(Gathering *gathering, const Region *source);

/* After a round: whether another is due. */
bool gathering_goes_again(Gathering *gathering);

/* Once the results have all been gathered. */
void gathering_finish(const Gathering *gathering);

/* Releases the parts that a failure has left open. */
void gathering_close(void *gathering);

/* The region of the outputs that a region of the input feeds. */
Region folding_results_of(const Folding *folding, const Region *source);

/* The positions that a shape has along the folded axes. */
size_t folded_count(const Folding *folding, const Shape *shape);

/* Whether parts hold more than their results. */
bool folding_has_state(const Folding *folding);

/* Whether so many results can be kept, and with them their state if `with_state`. */
bool folding_can_keep(const Folding *folding, size_t results, bool with_state);

/* fold_strips.c: the two ways that stream_fold has for state that cannot all be kept. */
bool fold_in_strips(Folding *folding);
bool fold_lazily(Folding *folding);
