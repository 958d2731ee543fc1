// QR codes, for invitations.
#include "server/api/handlers.h"

#include <qrencode.h>
#include <stdlib.h>
#include <string.h>

enum {
    TEXT_MAX_BYTES = 1024,
    MARGIN_MODULES = 4, ///< The blank border that scanners need.
};

/// Draws each run of dark modules in a row as one rectangle.
static void append_row(buffer *svg, const QRcode *code, int y) {
    const unsigned char *row = code->data + (size_t)y * code->width;
    for (int x = 0; x < code->width; x++) {
        const int start = x;
        while (x < code->width && (row[x] & 1)) x++;
        if (x > start) buffer_printf(svg, "M%d %dh%dv1H%dz", start, y, x - start, start);
    }
}

static void draw(http_request *request, void *data) {
    buffer *svg = data;
    QRcode *code = QRcode_encodeString8bit(http_query(request, "text"), 0, QR_ECLEVEL_M);
    if (!code) {
        svg->failed = true;
        return;
    }
    const int side = code->width + 2 * MARGIN_MODULES;
    buffer_printf(svg,
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %d %d\" "
                  "shape-rendering=\"crispEdges\"><path fill=\"#fff\" d=\"M0 0h%dv%dH0z\"/>"
                  "<path transform=\"translate(%d %d)\" d=\"",
                  side, side, side, side, MARGIN_MODULES, MARGIN_MODULES);
    for (int y = 0; y < code->width; y++) append_row(svg, code, y);
    buffer_puts(svg, "\"/></svg>\n");
    QRcode_free(code);
}

static void send_drawing(http_request *request, void *data) {
    http_respond_buffer(request, 200, "image/svg+xml", data);
    free(data);
}

void get_qr_code(http_request *request) {
    const char *text = http_query(request, "text");
    if (!text || !*text || strlen(text) > TEXT_MAX_BYTES) {
        http_refuse(request, 400, ERROR_BAD_MESSAGE, "text: expected 1 to 1024 bytes");
        return;
    }
    buffer *svg = calloc(1, sizeof *svg);
    if (svg) {
        http_compute(request, draw, send_drawing, svg); // A long text takes several milliseconds.
    } else {
        http_fail(request, 503, "out of memory");
    }
}
