#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "server/catalog.h"
#include "server/log.h"

static const char *const files[][2] = {
    {"classic.json", "{\"size\":[7,7]}"},
    {"Zebra.json", "{\"size\":[1,1]}"},
    {"pitch.hbs", "{name:'Pitch',width:300,height:100}"},
    {"twin.hbs", "{}"},
    {"twin.json", "{\"size\":[2,2]}"},
    {"broken.json", "{"},
    {"sandbox.json", "{\"size\":[0,0]}"},
    {"fast.json", "{\"size\":[1,1],\"tick_rate\":5000}"},
    {"tab\tname.json", "{\"size\":[1,1]}"},
    {".hidden.json", "{\"size\":[1,1]}"},
    {"notes.txt", "{\"size\":[1,1]}"},
};

static char directory[] = "/tmp/carom-catalog-XXXXXX";

static const char *path_of(size_t file) {
    static char path[128];
    snprintf(path, sizeof path, "%s/%s", directory, files[file][0]);
    return path;
}

static int write_files(void **state) {
    (void)state;
    log_set_level(LOG_SILENT);
    if (!mkdtemp(directory)) return -1;
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        FILE *file = fopen(path_of(i), "w");
        if (!file) return -1;
        fputs(files[i][1], file);
        fclose(file);
    }
    return 0;
}

static int remove_files(void **state) {
    (void)state;
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) unlink(path_of(i));
    return rmdir(directory);
}

static void a_directory_adds_replaces_and_skips(void **state) {
    (void)state;
    carom_scene_limits limits = carom_scene_limits_defaults();
    limits.tick_rate = 1000;
    catalog *plain = catalog_create(NULL, &limits), *scenes = catalog_create(directory, &limits);
    assert_true(catalog_at(plain, 0)->scene.has_rules);
    const size_t count = catalog_count(scenes);
    assert_int_equal(count, catalog_count(plain) + 3);

    static const char *const last[] = {"classic", "pitch", "twin", "Zebra"};
    for (size_t i = 0; i < 4; i++)
        assert_string_equal(catalog_at(scenes, count - 4 + i)->name, last[i]);
    assert_true(catalog_find(scenes, "classic")->scene.world.size.x == 7);
    assert_true(catalog_find(scenes, "sandbox")->built_in);
    assert_non_null(strstr(catalog_find(scenes, "twin")->json, "\"size\":[2,2]"));
    assert_string_equal(catalog_find(scenes, "pitch")->scene.title, "Pitch");
    assert_null(catalog_find(scenes, "../classic"));
    catalog_destroy(plain);
    catalog_destroy(scenes);
}

static void a_missing_directory_is_an_error(void **state) {
    (void)state;
    assert_null(catalog_create("tests/no-such-directory", NULL));
}

static void an_argument_is_a_file_or_a_name(void **state) {
    (void)state;
    carom_model scene;
    assert_true(catalog_load_argument("classic", &scene));
    assert_int_equal(scene.world.solver, CAROM_SOLVER_DISCRETE);
    carom_model_release(&scene);
    assert_true(catalog_load_argument(path_of(2), &scene));
    assert_true(scene.world.size.x == 600);
    carom_model_release(&scene);
    assert_false(catalog_load_argument("no-such-scene", &scene));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_directory_adds_replaces_and_skips),
        cmocka_unit_test(a_missing_directory_is_an_error),
        cmocka_unit_test(an_argument_is_a_file_or_a_name),
    };
    return cmocka_run_group_tests(tests, write_files, remove_files);
}
