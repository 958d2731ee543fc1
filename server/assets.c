#include "server/assets.h"

#include <stdlib.h>
#include <string.h>

static int compare_path(const void *path, const void *entry) {
    return strcmp(path, ((const asset *)entry)->path);
}

const asset *asset_find(const char *path) {
    return bsearch(path, assets, asset_count, sizeof *assets, compare_path);
}
