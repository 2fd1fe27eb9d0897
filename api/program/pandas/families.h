/* pandas' functions, methods and attributes, by family. Each family is a table of Function rows.
 *
 * A method's first parameter is `self`. A row whose `parameters` are "" is an attribute: its body
 * runs at once, and gets the owner as its one argument. */
#pragma once

#include "api/program/pandas/frame.h"

/* What has a family's rows. */
#define EACH_PANDAS_OWNER(X)                                                                       \
    X(MODULE, "pd")                                                                                \
    X(DATAFRAME, "DataFrame")                                                                      \
    X(SERIES, "Series")                                                                            \
    X(INDEX, "Index")                                                                              \
    X(TIMESTAMP, "Timestamp")                                                                      \
    X(TIMEDELTA, "Timedelta")                                                                      \
    X(DT, "Series.dt")                                                                             \
    X(STR, "Series.str")                                                                           \
    X(GROUPBY, "GroupBy")                                                                          \
    X(RESAMPLER, "Resampler")                                                                      \
    X(ROLLING, "Rolling")                                                                          \
    X(EWM, "ExponentialMovingWindow")

#define OWNER_POSITION(constant, name) OWNER_##constant,
typedef enum Owner { EACH_PANDAS_OWNER(OWNER_POSITION) OWNER_COUNT } Owner;

#define OWNER_BIT(constant, name) OF_##constant = 1 << OWNER_##constant,
enum { EACH_PANDAS_OWNER(OWNER_BIT) };
enum { OF_FRAMES = OF_DATAFRAME | OF_SERIES, OF_ALL_THREE = OF_FRAMES | OF_INDEX };

/* A table, and its owners. Of two rows with one name and owner, the earlier is found. */
#define EACH_PANDAS_FAMILY(X)                                                                      \
    X(constructor_functions, OF_MODULE)                                                            \
    X(concat_functions, OF_MODULE)                                                                 \
    X(filling_functions, OF_MODULE)                                                                \
    X(offset_functions, OF_MODULE)                                                                 \
    X(melt_functions, OF_MODULE)                                                                   \
    X(time_functions, OF_MODULE)                                                                   \
    X(timestamp_methods, OF_TIMESTAMP)                                                             \
    X(time_methods, OF_DT | OF_INDEX | OF_TIMESTAMP)                                               \
    X(duration_methods, OF_DT | OF_INDEX | OF_TIMEDELTA)                                           \
    X(rounding_methods, OF_DT | OF_INDEX | OF_TIMESTAMP | OF_TIMEDELTA)                            \
    X(zone_methods, OF_FRAMES)                                                                     \
    X(shape_attributes, OF_ALL_THREE)                                                              \
    X(column_attributes, OF_SERIES | OF_INDEX)                                                     \
    X(dataframe_attributes, OF_DATAFRAME)                                                          \
    X(series_attributes, OF_SERIES)                                                                \
    X(index_attributes, OF_INDEX)                                                                  \
    X(query_methods, OF_DATAFRAME)                                                                 \
    X(selecting_methods, OF_FRAMES)                                                                \
    X(dataframe_sorting_methods, OF_DATAFRAME)                                                     \
    X(series_sorting_methods, OF_SERIES)                                                           \
    X(dataframe_building_methods, OF_DATAFRAME)                                                    \
    X(series_building_methods, OF_SERIES)                                                          \
    X(building_methods, OF_FRAMES)                                                                 \
    X(arithmetic_methods, OF_FRAMES)                                                               \
    X(filling_methods, OF_FRAMES)                                                                  \
    X(elementwise_methods, OF_ALL_THREE)                                                           \
    X(series_elementwise_methods, OF_SERIES)                                                       \
    X(aggregate_methods, OF_FRAMES)                                                                \
    X(index_aggregate_methods, OF_INDEX)                                                           \
    X(dataframe_summary_methods, OF_DATAFRAME)                                                     \
    X(series_summary_methods, OF_SERIES)                                                           \
    X(summary_methods, OF_FRAMES)                                                                  \
    X(text_methods, OF_STR)                                                                        \
    X(grouping_methods, OF_FRAMES)                                                                 \
    X(resampling_methods, OF_FRAMES | OF_GROUPBY)                                                  \
    X(grouping_functions, OF_MODULE)                                                               \
    X(group_aggregates, OF_GROUPBY | OF_RESAMPLER)                                                 \
    X(group_summaries, OF_GROUPBY | OF_RESAMPLER)                                                  \
    X(groupby_aggregates, OF_GROUPBY)                                                              \
    X(groupby_summaries, OF_GROUPBY)                                                               \
    X(group_agg_methods, OF_GROUPBY | OF_RESAMPLER)                                                \
    X(group_agg_functions, OF_MODULE)                                                              \
    X(group_function_methods, OF_GROUPBY)                                                          \
    X(distinct_row_methods, OF_DATAFRAME)                                                          \
    X(distinct_value_methods, OF_SERIES | OF_INDEX)                                                \
    X(distinct_functions, OF_MODULE)                                                               \
    X(merge_methods, OF_DATAFRAME)                                                                 \
    X(merge_functions, OF_MODULE)                                                                  \
    X(pivot_methods, OF_DATAFRAME)                                                                 \
    X(melt_methods, OF_DATAFRAME)                                                                  \
    X(unstack_methods, OF_SERIES)                                                                  \
    X(pivot_functions, OF_MODULE)                                                                  \
    X(groupby_methods, OF_GROUPBY)                                                                 \
    X(dataframe_shifting_methods, OF_DATAFRAME)                                                    \
    X(groupby_shifting_methods, OF_GROUPBY)                                                        \
    X(shifting_methods, OF_FRAMES | OF_GROUPBY)                                                    \
    X(cumulative_methods, OF_FRAMES)                                                               \
    X(groupby_cumulative_methods, OF_GROUPBY)                                                      \
    X(groupby_gap_methods, OF_GROUPBY)                                                             \
    X(rank_methods, OF_FRAMES | OF_GROUPBY)                                                        \
    X(gap_methods, OF_FRAMES | OF_GROUPBY)                                                         \
    X(rolling_statistics, OF_ROLLING)                                                              \
    X(ewm_statistics, OF_EWM)                                                                      \
    X(window_aggregates, OF_ROLLING | OF_EWM)                                                      \
    X(window_methods, OF_FRAMES | OF_GROUPBY)

#define DECLARE_PANDAS_FAMILY(table, owners) extern const Function table[];
EACH_PANDAS_FAMILY(DECLARE_PANDAS_FAMILY)

typedef struct PandasFamily {
    const Function *rows;
    unsigned owners;
} PandasFamily;

extern const PandasFamily pandas_families[]; /* it ends with one that has no rows */
extern const char *const pandas_owner_names[OWNER_COUNT];

static inline bool is_attribute_row(const Function *row) {
    return row->parameters[0] == '\0';
}

/* The bound method, or the attribute's value. NO_VALUE without a failure if there is no such row.
 */
Value pandas_member(Python *py, Owner owner, Value self, const char *name);

/* Refuses a name that the owner lacks, and suggests one that it has. */
Value refuse_pandas_member(Python *py, Owner owner, const char *name);
