/* Finding the names that a text may need from outside, without running it.
 *
 * The survey follows the text in order, and knows which globals are certain to be assigned by then.
 * A read of any other is a mention. A function that is defined at the top level is surveyed when
 * its name is first read, as it cannot run sooner, and any other where it stands. */
#include "api/program/python/objects.h"
#include "api/program/python/syntax.h"

#include "core/runtime/name_map.h"

#include <stdio.h>

/* The body of a function that is yet to be surveyed. */
typedef struct Deferred {
    const Syntax *body;
    struct Deferred *next;
} Deferred;

typedef struct Global {
    size_t assigned_by; /* the top-level statement, from 1, that made it certain; else 0 */
    size_t branches;    /* of the `if` that is ending, how many assigned it */
    bool is_read, is_mentioned;
    Deferred *functions;
} Global;

typedef struct Slots {
    size_t *slots;
    size_t count, capacity;
} Slots;

typedef struct Survey {
    Task *task;
    Global *globals;
    Slots assigned;   /* in order, so that a branch's can be forgotten */
    size_t statement; /* what later top-level statements assign does not count */
    size_t jumps;     /* `break` and `continue`, in the innermost loop */
    Deferred *due;
    NameMap seen;
    Mention *mentions;
    size_t count, capacity;
} Survey;

static void add_mention(Survey *survey, Mention mention) {
    Mention *mentions =
        task_grow(survey->task, survey->mentions, survey->count, &survey->capacity, sizeof mention);
    if (!mentions)
        return;
    mentions[survey->count++] = mention;
    survey->mentions = mentions;
}

/* Gives the name of the first mention that is equal to it. */
static const char *add_once(Survey *survey, Mention mention) {
    size_t size = strlen(mention.owner) + strlen(mention.name) + sizeof "0 ";
    char *key = task_allocate_raw(survey->task, size);
    if (!key)
        return mention.name;
    snprintf(key, size, "%c%s %s", '0' + (int)mention.kind, mention.owner, mention.name);
    const char *first = name_map_find(&survey->seen, key);
    if (!first && name_map_add(survey->task, &survey->seen, key, (char *)mention.name))
        add_mention(survey, mention);
    return first ? first : mention.name;
}

/* Mentions a node if it is a string. Each repeat of it then has the very bytes of the mention's
 * `name`, by which a host can tell it from an equal string that is computed. */
static void mention_string(Survey *survey, Mention mention, const Syntax *node) {
    if (node->kind != SYNTAX_CONSTANT || node->constant.type != &str_type)
        return;
    mention.name = node->constant.text.bytes;
    mention.location = &node->location;
    if (strlen(mention.name) == node->constant.text.length) /* the script is not yet shared */
        ((Syntax *)node)->constant.text.bytes = add_once(survey, mention);
}

static void mention_arguments(Survey *survey, const Syntax *call) {
    Mention mention = {MENTION_ARGUMENT, .owner = call->first->word};
    if (call->first->next)
        mention_string(survey, mention, call->first->next);
    for (const Syntax *argument = call->first->next; argument; argument = argument->next)
        if (argument->kind == SYNTAX_KEYWORD && strcmp(argument->word, "name") == 0)
            mention_string(survey, mention, argument->first);
}

/* For an attribute whose owner has been visited. */
static void mention_attribute(Survey *survey, const Syntax *node) {
    char path[sizeof(Label)], *start = path + sizeof path - 1;
    const Syntax *part = node;
    *start = '\0';
    for (; part->kind == SYNTAX_ATTRIBUTE; part = part->first) {
        size_t length = strlen(part->word);
        if (length + 1 > (size_t)(start - path))
            return;
        memcpy(start -= length, part->word, length);
        *--start = '.';
    }
    if (part->kind != SYNTAX_NAME || !part->name.is_global ||
        !survey->globals[part->name.slot].is_mentioned)
        return;
    const char *name = task_duplicate(survey->task, start + 1);
    if (name)
        add_once(survey,
                 (Mention){MENTION_ATTRIBUTE, name, part->name.symbol->name, &node->location});
}

static void push_slot(Survey *survey, Slots *list, size_t slot) {
    size_t *slots = task_grow(survey->task, list->slots, list->count, &list->capacity, sizeof slot);
    if (!slots)
        return;
    slots[list->count++] = slot;
    list->slots = slots;
}

static void assign(Survey *survey, size_t slot) {
    if (survey->globals[slot].assigned_by)
        return;
    survey->globals[slot].assigned_by = survey->statement;
    push_slot(survey, &survey->assigned, slot);
}

static void forget_since(Survey *survey, size_t count) {
    while (survey->assigned.count > count)
        survey->globals[survey->assigned.slots[--survey->assigned.count]].assigned_by = 0;
}

static void read_name(Survey *survey, const Syntax *node) {
    if (!node->name.is_global)
        return;
    Global *global = &survey->globals[node->name.slot];
    global->is_read = true;
    for (Deferred *function; (function = global->functions); survey->due = function) {
        global->functions = function->next;
        function->next = survey->due;
    }
    bool is_assigned = global->assigned_by && global->assigned_by <= survey->statement;
    if (is_assigned || global->is_mentioned)
        return;
    global->is_mentioned = true;
    add_mention(survey, (Mention){node->name.symbol->builtin ? MENTION_BUILTIN : MENTION_NAME,
                                  node->name.symbol->name, .location = &node->location});
}

static void visit(Survey *survey, const Syntax *node);

/* Visits a node that may not be evaluated, and does the same for its later siblings. */
static void visit_uncertain(Survey *survey, const Syntax *node) {
    size_t count = survey->assigned.count;
    for (; node; node = node->next) {
        visit(survey, node);
        forget_since(survey, count);
    }
}

static bool reaches_its_end(const Syntax *block) {
    SyntaxKind kind = block->last->kind;
    return kind != SYNTAX_RAISE && kind != SYNTAX_BREAK && kind != SYNTAX_CONTINUE;
}

/* What all of its branches assign is certain, if one of them must be taken. */
static void visit_if(Survey *survey, const Syntax *node) {
    visit(survey, node->first);
    size_t before = survey->assigned.count, branches = 0;
    bool has_else = false;
    Slots assigned = {0};
    for (const Syntax *part = node->first->next, *previous = node->first; part;
         previous = part, part = part->next) {
        size_t count = survey->assigned.count;
        visit(survey, part);
        if (part->kind != SYNTAX_BLOCK)
            continue;
        has_else = previous->kind == SYNTAX_BLOCK;
        if (reaches_its_end(part)) {
            branches++;
            for (size_t i = count; i < survey->assigned.count; i++)
                push_slot(survey, &assigned, survey->assigned.slots[i]);
        }
        forget_since(survey, count);
    }
    forget_since(survey, before);
    for (size_t i = 0; has_else && i < assigned.count; i++)
        if (++survey->globals[assigned.slots[i]].branches == branches)
            assign(survey, assigned.slots[i]);
    for (size_t i = 0; i < assigned.count; i++)
        survey->globals[assigned.slots[i]].branches = 0;
}

/* Whether it is a display with an item, or such as range(10) of the builtin `range`. */
static bool is_never_empty(const Syntax *node) {
    if (node->kind == SYNTAX_TUPLE || node->kind == SYNTAX_LIST)
        return node->first && node->first->kind != SYNTAX_STARRED;
    if (node->kind != SYNTAX_CALL || node->first->kind != SYNTAX_NAME ||
        node->first->next != node->last)
        return false;
    const Symbol *callee = node->first->name.symbol;
    return strcmp(callee->name, "range") == 0 && !callee->is_rebound &&
           node->last->kind == SYNTAX_CONSTANT && is_int(node->last->constant) &&
           node->last->constant.integer > 0;
}

static void visit_loop(Survey *survey, const Syntax *loop) {
    visit(survey, loop->first);
    size_t before = survey->assigned.count, outer_jumps = survey->jumps;
    const Syntax *body = loop->first->next;
    if (loop->kind == SYNTAX_FOR) {
        visit(survey, body);
        body = body->next;
    }
    survey->jumps = 0;
    visit(survey, body);
    if (loop->kind == SYNTAX_WHILE || survey->jumps > 0 || !is_never_empty(loop->first))
        forget_since(survey, before);
    survey->jumps = outer_jumps;
    visit_uncertain(survey, body->next);
}

static void visit(Survey *survey, const Syntax *node) {
    switch (node->kind) {
    case SYNTAX_NAME:
        if (!node->is_target)
            read_name(survey, node);
        else if (node->name.is_global)
            assign(survey, node->name.slot);
        return;
    case SYNTAX_AUGMENTED:
    case SYNTAX_DELETE: /* these read their targets first */
        if (node->first->kind == SYNTAX_NAME)
            read_name(survey, node->first);
        for (const Syntax *item = node->first->first; item; item = item->next)
            if (item->kind == SYNTAX_NAME)
                read_name(survey, item);
        break;
    case SYNTAX_AND:
    case SYNTAX_OR:
    case SYNTAX_CONDITIONAL:
    case SYNTAX_COMPARISON:
    case SYNTAX_ASSERT:
        visit(survey, node->first);
        visit_uncertain(survey, node->first->next);
        return;
    case SYNTAX_GENERATOR:
    case SYNTAX_LIST_COMPREHENSION:
    case SYNTAX_DICT_COMPREHENSION: {
        size_t count = survey->assigned.count;
        for (const Syntax *child = node->first; child; child = child->next)
            visit(survey, child);
        forget_since(survey, count);
        return;
    }
    case SYNTAX_IF:
        visit_if(survey, node);
        return;
    case SYNTAX_FOR:
    case SYNTAX_WHILE:
        visit_loop(survey, node);
        return;
    case SYNTAX_BREAK:
    case SYNTAX_CONTINUE:
        survey->jumps++;
        return;
    case SYNTAX_PASS:
        return;
    case SYNTAX_SUBSCRIPT:
        if (node->first->kind == SYNTAX_NAME)
            mention_string(survey, (Mention){MENTION_ITEM, .owner = node->first->name.symbol->name},
                           node->last);
        break;
    case SYNTAX_CALL:
        if (node->first->kind != SYNTAX_ATTRIBUTE)
            break;
        mention_arguments(survey, node);
        visit(survey, node->first->first);
        for (const Syntax *argument = node->first->next; argument; argument = argument->next)
            visit(survey, argument);
        return;
    case SYNTAX_ATTRIBUTE:
        visit(survey, node->first);
        mention_attribute(survey, node);
        return;
    default:
        break;
    }
    for (const Syntax *child = node->first; child; child = child->next)
        visit(survey, child);
}

static void visit_definition(Survey *survey, const Syntax *statement) {
    const Syntax *function = statement->first;
    for (const Syntax *parameter = function->first; parameter != function->last;
         parameter = parameter->next)
        visit(survey, parameter);
    visit(survey, statement->last);
    Global *global = &survey->globals[statement->last->name.slot];
    Deferred *deferred = global->is_read || !statement->next
                             ? NULL
                             : task_allocate_raw(survey->task, sizeof *deferred);
    if (!deferred) {
        visit(survey, function->last);
        return;
    }
    *deferred = (Deferred){function->last, global->functions};
    global->functions = deferred;
}

/* The functions that a statement may call run before it has assigned anything for certain. */
static void visit_due_functions(Survey *survey) {
    survey->statement--;
    for (const Deferred *function; (function = survey->due);) {
        survey->due = function->next;
        visit(survey, function->body);
    }
    survey->statement++;
}

bool survey_mentions(Task *task, Script *script) {
    Survey survey = {task, task_allocate(task, script->global_count, sizeof(Global))};
    survey.mentions = task_allocate(task, 0, sizeof(Mention)); /* so that it is never NULL */
    for (const Syntax *node = script->syntax->first; node && !task->failed; node = node->next) {
        survey.statement++;
        if (is_definition(node))
            visit_definition(&survey, node);
        else
            visit(&survey, node);
        visit_due_functions(&survey);
    }
    script->mentions = survey.mentions;
    script->mention_count = survey.count;
    return task_continues(task);
}
