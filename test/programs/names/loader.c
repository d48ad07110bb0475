/* Takes its arguments as steps: a library to load, "call", "close" or "cd". */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    void *library = NULL;
    void (*enter)(void) = NULL;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "close") == 0 && library) {
            dlclose(library);
        } else if (strcmp(argv[i], "cd") == 0) {
            if (chdir("/") != 0)
                return 1;
        } else if (strcmp(argv[i], "call") == 0 && enter) {
            enter();
            printf("%p\n", (void *)enter);
        } else {
            library = dlopen(argv[i], RTLD_NOW);
            if (!library)
                return 1;
            enter = (void (*)(void))dlsym(library, "enter");
        }
    }
    return 0;
}
