#include "core/ops/segment_ids.h"

#include "core/drivers/segment/keys.h"
#include "core/ops/segments.h"
#include "core/stream/folds/fold.h"
#include "core/stream/rows/distinct.h"

typedef struct Survey {
    Pass pass; /* first */
    IdRules rules;
    int64_t largest, last;
} Survey;

static OddId odd_id(const Call *call, int argument, const Region *region, const Tensor *block,
                    size_t offset) {
    return (OddId){offset_in_whole(&call_tensor(call, argument)->shape, region, offset),
                   tensor_index(block, offset), offset ? tensor_index(block, offset - 1) : 0};
}

static bool has_bound(const Call *call, const IdRules *rules) {
    return rules->is_bounded && call_tensor(call, rules->argument + AFTER_IDS_NUM_SEGMENTS);
}

static bool check_below(Call *call, int argument, const Region *region, const Tensor *block,
                        int64_t largest) {
    int64_t count = call_integer(call, argument + AFTER_IDS_NUM_SEGMENTS);
    return largest < count ||
           fail_id_too_large(call, argument,
                             odd_id(call, argument, region, block,
                                    keys_find_outside(block, INT64_MIN, count - 1)));
}

static bool check_low(Survey *survey, const Region *region, const Tensor *block) {
    Call *call = survey->pass.call;
    const IdRules *rules = &survey->rules;
    size_t count = tensor_count(block), odd = 0;
    int64_t least = survey->last;
    for (; odd < count && tensor_index(block, odd) >= least; odd++)
        least = rules->must_ascend ? tensor_index(block, odd) : 0;
    survey->last = least;
    if (odd == count)
        return true;
    OddId found = odd_id(call, rules->argument, region, block, odd);
    found.previous = least;
    return rules->fail_low(call, rules->argument, found);
}

static bool survey_block(Pass *pass, const Region *region, const Tensor *block) {
    Survey *survey = (Survey *)pass;
    Call *call = pass->call;
    int64_t largest;
    if (survey->rules.fail_low && !check_low(survey, region, block))
        return false;
    if (survey->rules.must_ascend)
        largest = survey->last;
    else if (!keys_largest(call->task, block, &largest))
        return false;
    survey->largest = largest > survey->largest ? largest : survey->largest;
    return !has_bound(call, &survey->rules) ||
           check_below(call, survey->rules.argument, region, block, largest);
}

static bool finish_survey(Pass *pass) {
    const Survey *survey = (Survey *)pass;
    Call *call = pass->call;
    int64_t count = survey->largest + (survey->largest < INT64_MAX);
    for (size_t i = 0; !has_bound(call, &survey->rules) && i < call->output_count; i++)
        call->outputs[i].shape.dims[0] =
            count > survey->rules.min_segments ? count : survey->rules.min_segments;
    return tensor_check_size(call->task, call->outputs) &&
           (tensor_count(call->outputs) == 0 || survey->rules.stream(call, pass->inputs[0]));
}

static bool survey_ids(Call *call, IdRules rules) {
    const Tensor *ids = call_tensor(call, rules.argument);
    Survey *survey = task_allocate(call->task, 1, sizeof *survey);
    if (!survey)
        return false;
    Cut cut = usual_folding_cut(ids);
    *survey = (Survey){{call, {ids}, cut, survey_block, finish_survey}, rules, -1};
    int64_t groups = known_group_count(ids);
    if (groups != UNKNOWN && !rules.fail_low && !has_bound(call, &rules)) {
        survey->largest = groups - 1;
        return finish_survey(&survey->pass);
    }
    stream_queue(&survey->pass);
    return true;
}

/* Ids that are checked against num_segments as they are read. */
typedef struct CheckedIds {
    Lazy lazy; /* first */
    Tensor tensor;
    Call *call;
    int argument;
} CheckedIds;

static bool read_checked(Lazy *lazy, Task *task, const Region *region, Tensor *block) {
    const CheckedIds *self = (CheckedIds *)lazy;
    Call *call = self->call;
    int64_t largest;
    return stream_read(call->streamer, call_tensor(call, self->argument), region, block) &&
           keys_largest(task, block, &largest) &&
           check_below(call, self->argument, region, block, largest);
}

static void expect_checked(Lazy *lazy, Task *task, const Region *region) {
    (void)task;
    const CheckedIds *self = (CheckedIds *)lazy;
    stream_expect(self->call->streamer, call_tensor(self->call, self->argument), region);
}

static bool stream_checking_ids(Call *call, IdRules rules) {
    const Tensor *ids = call_tensor(call, rules.argument);
    CheckedIds *self = task_allocate(call->task, 1, sizeof *self);
    if (!self)
        return false;
    *self = (CheckedIds){{read_checked, expect_checked, .tiling = ids->lazy->tiling},
                         tensor_described(ids),
                         call,
                         rules.argument};
    self->tensor.lazy = &self->lazy;
    return rules.stream(call, &self->tensor);
}

bool stream_with_ids(Call *call, IdRules rules) {
    const Tensor *ids = call_tensor(call, rules.argument);
    const Tensor *data = call_tensor(call, 1 - rules.argument);
    if (!ids->lazy && !(data && data->lazy))
        return stream_in_memory(call);
    for (int i = 2; i < MAX_ARGUMENTS; i++)
        if (!stream_load_argument(call, i))
            return false;
    if (!shape_is_known(&call->outputs->shape) || (ids->lazy && rules.fail_low))
        return survey_ids(call, rules);
    return tensor_check_size(call->task, call->outputs) &&
           (ids->lazy ? stream_checking_ids(call, rules) : rules.stream(call, ids));
}
