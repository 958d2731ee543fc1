// The web client and the built-in scenes, compiled into the program so that it runs from anywhere.
// clients/web/PATH is the asset "web/PATH"; server/scenes/FILE is "scenes/FILE",
// and any other server/PATH.lua is "PATH.lua".
#ifndef CAROM_SERVER_ASSETS_H
#define CAROM_SERVER_ASSETS_H

#include "protocol/buffer.h"

typedef struct asset {
    const char *path;
    const char *tag; ///< A checksum of the content.
    size_t size;

    /// Followed by a NUL, which `size` does not count. NULL for a web file that compresses, which
    /// is kept only in the two forms below.
    const char *bytes;
    const char *gzip, *brotli;
    size_t gzip_size, brotli_size;
} asset;

/// Every asset, in strcmp order of path. The build generates these two.
extern const asset assets[];
extern const size_t asset_count;

/// Returns the asset with exactly this path, or NULL.
const asset *asset_find(const char *path);

/// Appends the content, in whichever form it is kept.
void asset_append(buffer *out, const asset *file);

#endif
