/* Settings: defaults < the JSON file named by FURROW_CONFIG < FURROW_* variables. */
#ifndef FURROW_CONFIG_SETTINGS_H
#define FURROW_CONFIG_SETTINGS_H

#include "config/numbers.h"

#include <limits.h>
#include <stddef.h>
#include <stdint.h>

#define SETTINGS_FILE_VARIABLE "FURROW_CONFIG"

/* A type is its typedef here and its `struct value_type` in values.c. */
typedef bool setting_BOOL;
typedef uint64_t setting_SIZE;     /* bytes */
typedef uint64_t setting_DURATION; /* nanoseconds */
typedef char setting_PATH[PATH_MAX];
typedef char setting_LIST[4096]; /* see config/list.h */

struct origin {
    enum { FROM_DEFAULT, FROM_FILE, FROM_ENVIRONMENT } source;
    unsigned line; /* in the file */
};

/* Holds no pointers: the helper that reads the file passes it to the runtime through a pipe. */
struct settings {
#define OPTION(key, type, fallback, help) setting_##type key;
#include "config/options.def"
#undef OPTION
    struct origin origins[OPTION_COUNT];
};

/* Receives one sentence for each wrong key, value or variable, with its place. */
struct complaints {
    void (*say)(const char *sentence);
    unsigned count;
};

/* These two run inside the traced program, perhaps under its malloc, so they do not allocate. */
void settings_set_defaults(struct settings *settings);
void settings_read_environment(struct settings *settings, char *const *environment,
                               struct complaints *complaints);

/* In furrow_config_file, which needs json-c and base/memory.h. False, after a complaint, if the
 * file cannot be read at all. */
bool settings_read_file(struct settings *settings, const char *path, struct complaints *complaints);

/* The same for a file's content, which has a NUL after its `size` bytes. */
void settings_read_text(struct settings *settings, const char *path, const char *text, size_t size,
                        struct complaints *complaints);

#endif
