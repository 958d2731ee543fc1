#include "clients/requests.h"

#include "protocol/json/json.h"

static void put_text(buffer *out, const char *key, const char *text) {
    if (!text) return;
    buffer_printf(out, ",\"%s\":", key);
    json_append_string(out, text);
}

void request_join(connection *client, const join_terms *terms) {
    buffer out = {0};
    buffer_puts(&out, "{\"type\":\"join\"");
    put_text(&out, "room", terms->room);
    put_text(&out, "scene", terms->scene);
    put_text(&out, "name", terms->name);
    put_text(&out, "key", terms->key);
    put_text(&out, "role", terms->role);
    put_text(&out, "stream", terms->stream);
    put_text(&out, "bots", terms->bots);
    if (terms->queue) buffer_puts(&out, ",\"queue\":true");
    if (terms->unlisted) buffer_puts(&out, ",\"unlisted\":true");
    buffer_puts(&out, "}");
    if (!out.failed) connection_join(client, out.data, out.length);
    buffer_release(&out);
}

void request_bare(connection *client, const char *type) {
    char text[64];
    snprintf(text, sizeof text, "{\"type\":\"%s\"}", type);
    connection_send(client, text, strlen(text));
}

void request_bat(connection *client, buffer *scratch, decimal_grid grid, double x, double y,
                 int64_t seq) {
    buffer_clear(scratch);
    decimal_put_text(scratch, "{\"type\":\"bat\",\"x\":");
    decimal_put(scratch, grid, x);
    decimal_put_text(scratch, ",\"y\":");
    decimal_put(scratch, grid, y);
    decimal_put_text(scratch, ",\"seq\":");
    decimal_put_integer(scratch, seq);
    decimal_put_text(scratch, "}");
    if (!scratch->failed) connection_send(client, scratch->data, scratch->length);
}
