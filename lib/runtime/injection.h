/* Libraries such as CUDA's load a tool that a variable names. They are often linked statically and
 * export nothing, so they are known by a text that they contain. Call under a shield. */
#ifndef FURROW_RUNTIME_INJECTION_H
#define FURROW_RUNTIME_INJECTION_H

#include <link.h>

struct bytes {
    const char *start;
    size_t size;
};

struct bytes module_symbol_names(const struct dl_phdr_info *module);
struct bytes module_constants(const struct dl_phdr_info *module);

/* `text` itself does not count, if that is where it lies. */
bool bytes_hold(struct bytes bytes, const char *text);

/* Sets the variable to one of Furrow's modules. A value that is there already stays. */
void inject_module(const char *variable, const char *module);

#endif
