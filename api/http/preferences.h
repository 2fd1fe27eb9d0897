/* Headers that list choices with qualities, as Accept and Accept-Encoding do (RFC 9110). */
#pragma once

#include "core/base/text.h"

/* The media type or coding that starts an item, without its parameters. */
Text choice_at(const char *item);

/* The quality of the item that spells out a choice, or 0 if there is none. */
double quality_by_name(const char *header, const char *choice);

/* The quality of the item that names a choice most closely, or 0 if none does. Ties between choices
 * go to the one that is named more closely, and then to the first. */
double preference_for(const char *header, const char *choice);

/* Whether that item has q=0. A choice that no item names is not ruled out. */
bool is_ruled_out(const char *header, const char *choice);
