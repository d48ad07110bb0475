#include "config/installed.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool find_installed(const char *from_command, const char *from_module, char found[PATH_MAX])
{
    Dl_info info;
    struct link_map *object = NULL;
    char path[PATH_MAX];
    if (!dladdr1((void *)find_installed, &info, (void **)&object, RTLD_DL_LINKMAP) ||
        !realpath(*object->l_name ? object->l_name : "/proc/self/exe", found))
        return false;
    *strrchr(found, '/') = '\0';
    return snprintf(path, sizeof path, "%s/%s", found,
                    *object->l_name ? from_module : from_command) < PATH_MAX &&
           realpath(path, found);
}
