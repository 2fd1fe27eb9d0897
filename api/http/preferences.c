#include "api/http/preferences.h"

#include <stdlib.h>
#include <strings.h>

Text choice_at(const char *item) {
    item += strspn(item, " \t");
    return (Text){item, strcspn(item, ";, \t")};
}

static double quality_at(const char *item) {
    size_t length = strcspn(item, ",");
    for (size_t i = 1; i + 1 < length; i++)
        if ((item[i - 1] == ';' || item[i - 1] == ' ') && strncasecmp(item + i, "q=", 2) == 0)
            return strtod(item + i + 2, NULL);
    return 1;
}

typedef enum Match { MATCH_NONE, MATCH_ANY, MATCH_FAMILY, MATCH_EXACT } Match;

static Match match_range(Text range, const char *choice) {
    if (text_is(range, "*") || text_is(range, "*/*"))
        return MATCH_ANY;
    size_t family = strcspn(choice, "/") + 1;
    if (range.length == family + 1 && range.bytes[family] == '*' &&
        strncasecmp(range.bytes, choice, family) == 0)
        return MATCH_FAMILY;
    return text_equals_in_any_case(range, text_of(choice)) ? MATCH_EXACT : MATCH_NONE;
}

static double preference_or(double unnamed, const char *header, const char *choice) {
    Match closest = MATCH_NONE;
    double preference = unnamed, position = 0;
    for (const char *item = header; *item; item += strcspn(item, ",")) {
        item += *item == ',';
        Text range = choice_at(item);
        Match match = match_range(range, choice);
        position++;
        if (match > closest) {
            closest = match;
            preference = quality_at(range.bytes) * (1 + 1e-4 * ((int)match + 1 / (1 + position)));
        }
    }
    return preference;
}

double quality_by_name(const char *header, const char *choice) {
    for (const char *item = header; *item; item += strcspn(item, ",")) {
        item += *item == ',';
        Text name = choice_at(item);
        if (text_equals_in_any_case(name, text_of(choice)))
            return quality_at(name.bytes);
    }
    return 0;
}

double preference_for(const char *header, const char *choice) {
    return preference_or(0, header, choice);
}

bool is_ruled_out(const char *header, const char *choice) {
    return preference_or(1, header, choice) == 0;
}
