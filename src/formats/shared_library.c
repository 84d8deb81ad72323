#include "formats/shared_library.h"

#include <dlfcn.h>

bool rst_open_shared_library(const char *soname, const char *names, void *functions)
{
    void *library = dlopen(soname, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    if (!library) {
        return false;
    }
    bool whole = true;
    for (char *field = functions; *names; names += strlen(names) + 1, field += sizeof(void *)) {
        void *address = dlsym(library, names);
        memcpy(field, (const void *)&address, sizeof address);
        whole &= address != NULL;
    }
    dlclose(library);
    return whole;
}
