#include "server/assets.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static int compare_path(const void *path, const void *entry) {
    return strcmp(path, ((const asset *)entry)->path);
}

const asset *asset_find(const char *path) {
    return bsearch(path, assets, asset_count, sizeof *assets, compare_path);
}

void asset_append(buffer *out, const asset *file) {
    if (file->bytes) {
        buffer_append(out, file->bytes, file->size);
        return;
    }
    enum { GZIP_FORMAT = 16 + MAX_WBITS };
    z_stream stream = {
        .next_in = (Bytef *)file->gzip,
        .avail_in = (uInt)file->gzip_size,
        .next_out = (Bytef *)buffer_reserve(out, file->size),
        .avail_out = (uInt)file->size,
    };
    if (inflateInit2(&stream, GZIP_FORMAT) == Z_OK && inflate(&stream, Z_FINISH) == Z_STREAM_END) {
        buffer_commit(out, file->size);
    } else {
        out->failed = true;
    }
    inflateEnd(&stream);
}
