/* The types of options: how each is read from text and written as text. */
#ifndef FURROW_CONFIG_VALUES_H
#define FURROW_CONFIG_VALUES_H

enum { SHORT_TEXT_SIZE = 96 };

struct short_text {
    char text[SHORT_TEXT_SIZE];
};

struct value_type {
    const char *expected; /* completes "expected ..." */

    /* In a file, text and lists must be quoted; a list may also be an array of strings. */
    enum { JSON_WORD, JSON_QUANTITY, JSON_TEXT, JSON_LIST } form;

    /* On failure it leaves `value` alone, and may put something better than `expected` in `why`. */
    bool (*parse)(const char *text, void *value, struct short_text *why);

    /* Text that `parse` reads back to the same value; it may lie in `scratch`. */
    const char *(*print)(const void *value, struct short_text *scratch);
};

extern const struct value_type type_BOOL, type_SIZE, type_DURATION, type_PATH, type_LIST;

#endif
