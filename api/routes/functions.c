/* GET /functions: what a program may call in NumPy, from the very tables that it calls through. */
#include "api/pipeline/answer.h"
#include "api/program/numpy/numpy.h"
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

static bool answer_functions(Exchange *exchange) {
    json_t *list = json_array();
    for (size_t i = 0; i < COUNT_OF(families); i++)
        for (const Function *function = families[i].functions; function->name; function++)
            list = list_with(list, json_pack("{ss ss so so sb}", "name", function->name, "family",
                                             families[i].name, "parameters",
                                             list_parameters(function, false), "refused",
                                             list_parameters(function, true), "method",
                                             function->is_method));
    return answer_document(exchange, json_pack("{so}", "functions", list));
}

const Route function_routes[] = {
    {"GET", "/functions", "listFunctions", .answer = answer_functions, .answer_lane = LANE_COMPUTE},
    {0},
};
