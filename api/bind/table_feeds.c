#include "api/bind/table_feeds.h"

typedef struct TableFeed {
    Source source; /* first, so that a Source * is a TableFeed * */
    const FormatOptions *options;
    File file;
    JsonValue json; /* if it is present, there is no file */
} TableFeed;

static bool refuse_to_read(const Source *source, Task *task, Tensor *tensor, bool is_guess) {
    (void)source;
    (void)tensor;
    (void)is_guess;
    return task_fail(task, ERROR_INTERNAL, NULL, "a table was read as a tensor");
}

bool is_table_feed(const Node *node) {
    return node->source && node->source->read == refuse_to_read;
}

bool read_table_feed(Task *task, const Node *node, Columns *columns) {
    const TableFeed *feed = (const TableFeed *)node->source;
    bool done = value_is_present(feed->json)
                    ? table_from_json(feed->json, &feed->options->table, columns)
                    : table_read(task, &feed->file, feed->options, columns);
    if (!done && !task->error.location)
        task->error.location = node->location;
    return done;
}

/* Moves past white space and then `token`, if that is next. */
static bool take_token(Text *text, const char *token) {
    size_t space = 0, length = strlen(token);
    while (space < text->length && text->bytes[space] && strchr(" \t\r\n", text->bytes[space]))
        space++;
    if (text->length - space < length || memcmp(text->bytes + space, token, length) != 0)
        return false;
    *text = (Text){text->bytes + space + length, text->length - space - length};
    return true;
}

static bool starts_as_table(Text json) {
    json = text_unmarked(json);
    return take_token(&json, "[") ? take_token(&json, "{")
                                  : take_token(&json, "{") && take_token(&json, "\"columns\"");
}

bool may_be_table(const File *file) {
    return file->format == FORMAT_JSON
               ? starts_as_table(file->bytes)
               : file->format == FORMAT_CSV || format_traits[file->format].holds_only_tables;
}

static const FeedName *feed_name_of(const Binder *binder, const Node *placeholder) {
    return name_map_find(&binder->program->feeds_by_name, placeholder->name);
}

static bool feed_table(Binder *binder, const Node *placeholder, TableFeed model, size_t bytes) {
    const Location *location = location_key(binder->task, &feed_location, placeholder->name);
    TableFeed *feed = task_allocate_raw(binder->task, sizeof *feed);
    if (!feed)
        return false;
    *feed = model;
    feed->source = (Source){.is_typed = true, .cost = bytes, .read = refuse_to_read};
    feed->options = binder->options;
    Edge edge = {builder_add_source(&binder->builder, &feed->source, location), 0, location};
    return edge.node && graph_feed(binder->task, binder->graph, placeholder, edge);
}

bool feed_table_file(Binder *binder, const Node *placeholder, const File *file, bool *is_table) {
    const FeedName *name = feed_name_of(binder, placeholder);
    *is_table = name->form == FEED_TABLE || (name->form == FEED_ANY && may_be_table(file));
    if (name->form == FEED_ANY && file->format == FORMAT_CSV &&
        !csv_has_header(binder->task, file, binder->options, is_table))
        return false;
    return !*is_table ||
           feed_table(binder, placeholder, (TableFeed){.file = *file}, file->bytes.length);
}

bool feed_table_json(Binder *binder, const Node *placeholder, JsonValue json, bool *is_table) {
    const FeedName *name = feed_name_of(binder, placeholder);
    *is_table = name->form == FEED_TABLE || (name->form == FEED_ANY && json_is_table(json));
    return !*is_table || feed_table(binder, placeholder, (TableFeed){.json = json},
                                    json.document->lexer.text.length);
}
