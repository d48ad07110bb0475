/* JSON with long lists: arrays of integers or of objects. json-c's tree takes ten times the size of
 * its text, so it is shown only where a list lies, and then one element at a time. */
#ifndef FURROW_PROFILE_DOCUMENT_H
#define FURROW_PROFILE_DOCUMENT_H

#include "base/error.h"

#include <json.h>

struct document {
    const char *text;
    size_t size;
    json_tokener *tokener;
};

/* `text` is `size` bytes and a NUL. Gives the root, for the caller to json_object_put(), or NULL.
 * Close the document in either case. */
json_object *document_open(struct document *document, const char *text, size_t size,
                           struct error *error);
void document_close(struct document *document);

/* A cursor, which is at ']' once the list has ended. NULL if `array` is no list. */
const char *document_list(const struct document *document, const json_object *array);

/* Steps over an object and its comma. For the caller to json_object_put(); NULL at a fault. */
json_object *document_next_object(const struct document *document, const char **cursor,
                                  struct error *error);

/* Steps over an integer of 64 bits and its comma; -1 is told by `none`. False at anything else,
 * which for a well-formed array is its closing bracket. */
bool document_next_integer(const char **cursor, uint64_t *value, bool *none);

#endif
