/* JSON with long arrays of integers. json-c would make each integer an object of its own, at ten
 * times the size of its text, so it is shown only where such an array lies. */
#ifndef FURROW_PROFILE_DOCUMENT_H
#define FURROW_PROFILE_DOCUMENT_H

#include "base/error.h"

#include <json.h>

/* `text` is `size` bytes and a NUL. For the caller to json_object_put(). */
json_object *document_parse(const char *text, size_t size, struct error *error);

/* The first character inside an array of integers in `text`; NULL if `array` is anything else. */
const char *document_integers(const char *text, size_t size, const json_object *array);

/* Steps over an integer of 64 bits and its comma; -1 is told by `none`. False at anything else,
 * which for a well-formed array is its closing bracket. */
bool document_next(const char **cursor, uint64_t *value, bool *none);

#endif
