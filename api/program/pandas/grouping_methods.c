/* groupby, resample and pd.Grouper: finding the keys that a program names. */
#include "api/program/pandas/groupby.h"
#include "api/program/python/objects.h"

typedef struct Grouper {
    Value key, level;
    Binning binning;
} Grouper;

static const Type grouper_type = {"Grouper"};

/* The keys of one call, as they are found. */
typedef struct Keys {
    Value source; /* as it is now, whatever is assigned to it later */
    NamedArray *items;
    size_t count;
    Value used; /* a dict of the names of the columns that are keys */
} Keys;

static Keys keys_start(Python *py, Value self, size_t room) {
    const DataFrame *frame = frame_of(self);
    return (Keys){frame_like(py, self, frame->index, frame->columns), columns_allocate(py, room), 0,
                  dict_new(py)};
}

static const NamedArray *key_named(Python *py, const Keys *keys, Value name) {
    const DataFrame *frame = frame_of(keys->source);
    if (is_series(keys->source))
        return frame_key(py, &(DataFrame){frame->index}, name);
    const NamedArray *key = frame_key(py, frame, name);
    if (key && named_find(py, frame->columns, frame->count, name))
        dict_set(py, keys->used, key->name, NONE);
    return key;
}

/* The column that is named, or the level, or else the index. NULL on failure. */
static const NamedArray *grouper_key(Python *py, const Keys *keys, const Grouper *grouper) {
    const DataFrame *frame = frame_of(keys->source);
    if (is_some(grouper->key) && is_some(grouper->level))
        refuse(py, "a column and a level are both named: give only one");
    else if (is_some(grouper->key))
        return key_named(py, keys, grouper->key);
    else if (is_some(grouper->level))
        return index_level(py, frame->index, grouper->level);
    else if (frame->index->count > 1)
        refuse(py, "the index has several levels: name one with level=");
    return python_failed(py) ? NULL : frame->index->levels;
}

static const Binning *binning_of(Value key) {
    const Grouper *grouper = key.type == &grouper_type ? key.object : NULL;
    return grouper && is_some(grouper->binning.rule) ? &grouper->binning : NULL;
}

/* A Series that is one of the frame's own columns counts as that column. */
static NamedArray key_of_values(Python *py, const Keys *keys, Value values) {
    const DataFrame *frame = frame_of(keys->source);
    NamedArray key = column_for(py, frame->index, values);
    const NamedArray *own = is_series(values) && is_dataframe(keys->source)
                                ? named_find(py, frame->columns, frame->count, key.name)
                                : NULL;
    if (own && own->values.object == series_column(values)->values.object)
        dict_set(py, keys->used, own->name, NONE);
    return key;
}

static bool is_values(Value key) {
    return is_series(key) || key.type == &index_type || key.type == &list_type ||
           (is_array(key) && array_rank(key) > 0);
}

static void add_key(Python *py, Keys *keys, Value key) {
    if (key.type->call || key.type == &dict_type || is_dataframe(key)) {
        refuse(py, "grouping by a %s is not supported: expected names, Series or arrays",
               key.type->name);
        return;
    }
    NamedArray values = is_values(key) ? key_of_values(py, keys, key) : (NamedArray){0};
    const NamedArray *found = is_values(key)              ? &values
                              : key.type == &grouper_type ? grouper_key(py, keys, key.object)
                                                          : key_named(py, keys, key);
    if (found)
        keys->items[keys->count++] = *found;
}

/* Beside other keys, only the bins that have rows are groups. */
static NamedArray bin_labels(Python *py, const NamedArray *times, const Binning *binning) {
    Groups bins = groups_by_time(py, times, binning, NULL);
    return python_failed(py)
               ? *times
               : with_values(times, take_or_missing(py, index_rows(bins.labels), bins.ids));
}

static Value values_beside(Python *py, const Keys *keys, Value source) {
    const DataFrame *frame = frame_of(source);
    NamedArray *rest = columns_allocate(py, frame->count);
    size_t count = 0;
    if (!rest || is_series(source))
        return source;
    for (size_t i = 0; i < frame->count; i++)
        if (!is_given(dict_find(py, keys->used, frame->columns[i].name)))
            rest[count++] = frame->columns[i];
    return dataframe_new(py, frame->index, rest, count);
}

/* A list of scalars that are not all names holds a key for each row. */
static bool lists_keys(Python *py, Value self, Value by) {
    const Sequence *list = by.type == &list_type ? sequence_of(by) : NULL;
    const DataFrame *frame = frame_of(self);
    bool all_named = true;
    for (size_t i = 0; list && i < list->count && !python_failed(py); i++) {
        Value item = list->items[i];
        if (!is_number(item) && item.type != &str_type)
            return true;
        all_named &= named_find(py, frame->index->levels, frame->index->count, item) ||
                     (is_dataframe(self) && named_find(py, frame->columns, frame->count, item));
    }
    int64_t rows = array_traced_shape(index_rows(frame->index))->dims[0];
    return list && (all_named || (int64_t)list->count != rows);
}

enum { SELF, BY, LEVEL, AS_INDEX, SORT, GROUP_KEYS, OBSERVED, DROPNA };

static const Sequence *listed_keys(Python *py, const Value *arguments) {
    Value by = arguments[BY], level = arguments[LEVEL];
    if (is_some(by) == is_some(level)) {
        refuse(py, "groupby needs either by or level");
        return NULL;
    }
    bool is_list = is_some(by) ? lists_keys(py, arguments[SELF], by) : sequence_of(level) != NULL;
    Value given = is_some(by) ? by : level;
    const Sequence *list = python_items(py, is_list ? given : TUPLE(py, given));
    if (list && list->count == 0)
        refuse(py, "groupby needs at least one key");
    return python_failed(py) ? NULL : list;
}

static Groups groups_of(Python *py, Keys *keys, const Value *given, KeyRule rule) {
    for (size_t i = 0; i < keys->count; i++) {
        const Binning *binning = binning_of(given[i]);
        if (binning && (!rule.is_sorted || rule.keeps_missing))
            refuse(py, "a Grouper with freq needs sort=True and dropna=True");
        else if (binning && keys->count == 1)
            return groups_by_time(py, keys->items, binning, NULL);
        else if (binning)
            keys->items[i] = bin_labels(py, &keys->items[i], binning);
    }
    return groups_by_keys(py, keys->items, keys->count, rule);
}

static Value groupby(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    const Sequence *list = listed_keys(py, arguments);
    if (!list)
        return NO_VALUE;
    Keys keys = keys_start(py, arguments[SELF], list->count);
    for (size_t i = 0; i < list->count && !python_failed(py); i++) {
        Value key = list->items[i];
        if (is_some(arguments[LEVEL]))
            key = object_new(py, &grouper_type, &(Grouper){.level = key}, sizeof(Grouper));
        if (is_given(key))
            add_key(py, &keys, key);
    }
    KeyRule rule = {flag_or(py, arguments[SORT], true), !flag_or(py, arguments[DROPNA], true)};
    bool as_index = flag_or(py, arguments[AS_INDEX], true);
    if (python_failed(py))
        return NO_VALUE;
    if (!as_index && is_series(keys.source))
        return refuse(py, "as_index=False needs a DataFrame: use .reset_index() on the result");
    return groupby_new(py, &groupby_type,
                       &(GroupBy){values_beside(py, &keys, keys.source), keys.source,
                                  groups_of(py, &keys, list->items, rule), as_index,
                                  .has_group_keys = flag_or(py, arguments[GROUP_KEYS], true),
                                  .rule = rule});
}

enum { RULE = 1, CLOSED, LABEL, CONVENTION, ON, RESAMPLED_LEVEL, ORIGIN };

/* Of a frame, or of each group of a GroupBy. */
static Value resample(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Value self = arguments[SELF];
    GroupBy by = self.type == &groupby_type ? *groupby_of(self) : (GroupBy){self, self};
    Grouper grouper = {arguments[ON],
                       arguments[RESAMPLED_LEVEL],
                       {arguments[RULE], arguments[CLOSED], arguments[LABEL], arguments[ORIGIN]}};
    if (by.groups.labels && (!by.as_index || !by.has_group_keys || by.groups.may_be_empty))
        return refuse(py, "resample after groupby needs as_index=True, group_keys=True and no "
                          "Grouper with freq");
    Keys keys = keys_start(py, by.values, 1);
    const NamedArray *times = python_failed(py) ? NULL : grouper_key(py, &keys, &grouper);
    if (!times)
        return NO_VALUE;
    Groups bins = groups_by_time(py, times, &grouper.binning, by.groups.labels ? &by.groups : NULL);
    Value values = values_beside(py, &keys, keys.source);
    return groupby_new(py, &resampler_type, &(GroupBy){values, keys.source, bins, true});
}

static Value grouper(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Grouper model = {
        arguments[0], arguments[1], {arguments[2], arguments[3], arguments[4], arguments[5]}};
    return object_new(py, &grouper_type, &model, sizeof model);
}

const Function grouping_methods[] = {
    {"groupby",
     "self, by=None, level=None, *, as_index=True, sort=True, group_keys=True, observed=True, "
     "dropna=True",
     groupby},
    {0},
};

const Function resampling_methods[] = {
    {"resample",
     "self, rule, closed=None, label=None, convention!, on=None, level=None, origin='start_day'",
     resample},
    {0},
};

const Function grouping_functions[] = {
    {"Grouper", "key=None, level=None, freq=None, *, closed=None, label=None, origin='start_day'",
     grouper},
    {0},
};
