/* Finds Furrow's own files from the command or from a module, wherever they were moved. */
#ifndef FURROW_CONFIG_INSTALLED_H
#define FURROW_CONFIG_INSTALLED_H

#include <limits.h>

/* The two paths are relative to the command's directory and to that of the modules. */
bool find_installed(const char *from_command, const char *from_module, char found[PATH_MAX]);

#endif
