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
    if (terms->hits) buffer_puts(&out, ",\"hits\":true");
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

static void put_pair(buffer *out, const char *lead, carom_vec2 pair) {
    buffer_printf(out, "%s[", lead);
    json_append_number(out, pair.x);
    buffer_puts(out, ",");
    json_append_number(out, pair.y);
    buffer_puts(out, "]");
}

static void put_buttons(buffer *out, const carom_model *scene, uint32_t buttons) {
    buffer_puts(out, ",\"buttons\":[");
    for (size_t bit = 0; bit < scene->button_count; bit++) {
        if (!(buttons >> bit & 1U)) continue;
        decimal_put_comma(out);
        json_append_string(out, scene->buttons[bit].name);
    }
    buffer_puts(out, "]");
}

void request_controls(connection *client, buffer *scratch, const carom_model *scene,
                      const carom_controls *controls, int64_t seq) {
    buffer_clear(scratch);
    buffer_puts(scratch, "{\"type\":\"bat\"");
    if (controls->given & CAROM_CONTROL_TARGET) {
        buffer_puts(scratch, ",\"x\":");
        json_append_number(scratch, controls->target.x);
        buffer_puts(scratch, ",\"y\":");
        json_append_number(scratch, controls->target.y);
    }
    if (controls->given & CAROM_CONTROL_MOVE) put_pair(scratch, ",\"move\":", controls->move);
    if (controls->given & CAROM_CONTROL_PLACE) put_pair(scratch, ",\"place\":", controls->place);
    if (controls->given & CAROM_CONTROL_BUTTONS) put_buttons(scratch, scene, controls->buttons);
    if (controls->given & CAROM_CONTROL_SHOT) {
        buffer_printf(scratch, ",\"shot\":{\"ball\":%d", controls->shot.ball);
        put_pair(scratch, ",\"velocity\":", controls->shot.velocity);
        put_pair(scratch, ",\"tip\":", controls->shot.tip);
        buffer_puts(scratch, "}");
    }
    buffer_printf(scratch, ",\"seq\":%lld}", (long long)seq);
    if (!scratch->failed) connection_send(client, scratch->data, scratch->length);
}
