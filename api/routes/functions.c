/* GET /functions: what a program may call in NumPy, SciPy and pandas, from the very tables that it
 * calls through. */
#include "api/pipeline/answer.h"
#include "api/program/numpy/numpy.h"
#include "api/program/pandas/families.h"
#include "api/program/scipy/scipy.h"
#include "api/routes/routes.h"

#define FAMILY_ROW(name) {#name, name##_functions},

static const struct {
    const char *name;
    const Function *functions;
} families[] = {EACH_NUMPY_FAMILY(FAMILY_ROW)};

/* Those that are refused, without their mark, or else all the others. */
static json_t *list_parameters(const Function *function, bool are_refused) {
    json_t *list = json_array();
    for (const char *start = function->parameters; *start;) {
        size_t length = strcspn(start, ",");
        bool is_refused = start[length - 1] == '!';
        if (is_refused == are_refused)
            list = list_with(list, json_stringn(start, length - is_refused));
        start += length + strspn(start + length, ", ");
    }
    return list;
}

static json_t *describe(const Function *function, const char *owner, const char *family,
                        bool is_attribute) {
    return json_pack("{ss ss ss so so sb sb}", "name", function->name, "owner", owner, "family",
                     family, "parameters", list_parameters(function, false), "refused",
                     list_parameters(function, true), "method", function->is_method, "attribute",
                     is_attribute);
}

static json_t *with_members(json_t *list, Owner owner) {
    const char *name = pandas_owner_names[owner];
    for (const PandasFamily *family = pandas_families; family->rows; family++)
        for (const Function *row = family->rows; row->name && (family->owners >> owner & 1); row++)
            list = list_with(list, describe(row, name, name, is_attribute_row(row)));
    return list;
}

static bool answer_functions(Exchange *exchange) {
    json_t *list = json_array();
    for (size_t i = 0; i < COUNT_OF(families); i++)
        for (const Function *row = families[i].functions; row->name; row++)
            list = list_with(list, describe(row, "np", families[i].name, false));
    for (const Function *const *family = scipy_families; *family; family++)
        for (const Function *row = *family; row->name; row++)
            list = list_with(list, describe(row, "scipy", "scipy", false));
    for (Owner owner = 0; owner < OWNER_COUNT; owner++)
        list = with_members(list, owner);
    return answer_document(exchange, json_pack("{so}", "functions", list));
}

const Route function_routes[] = {
    {"GET", "/functions", "listFunctions", .answer = answer_functions, .answer_lane = LANE_COMPUTE},
    {0},
};
