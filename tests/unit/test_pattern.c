#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <string.h>

#include "protocol/patterns/pattern.h"

static const char message[] = "{type:'state',tick:9,name:'$odd one',bat:null,"
                              "balls:[{id:0,x:412.5},{id:3,x:7,held:true}],score:{a:1,b:2}}";

static struct cJSON *parse(const char *text) {
    json_error error;
    struct cJSON *value = json_parse(text, strlen(text), JSON_5, JSON_DEPTH_MAX, &error);
    if (!value) fail_msg("%s: %s", text, error.cause);
    return value;
}

/// `why` is how the reason starts, or NULL if there is to be a match.
static void check_in(variables *scope, const char *text, pattern_result wanted, const char *why) {
    struct cJSON *pattern = parse(text), *value = parse(message);
    pattern_matcher matcher = {scope, 1e-6, .line = 1};
    assert_true(pattern_check(pattern, &matcher.why));
    const pattern_result result = pattern_match(&matcher, pattern, value);
    buffer reason = {0};
    json_error_describe(&reason, &matcher.why);
    if (result != wanted || (why && strncmp(reason.data, why, strlen(why)) != 0)) {
        fail_msg("%s gave %d: %s", text, result, reason.data);
    }
    buffer_release(&reason);
    json_release(pattern);
    json_release(value);
}

static void check(const char *text, const char *why) {
    variables scope = {.room_prefix = "t"};
    check_in(&scope, text, why ? PATTERN_DIFFERS : PATTERN_MATCHED, why);
    variables_truncate(&scope, 0);
}

static void objects_match_in_part_and_lists_in_full(void **state) {
    (void)state;
    check("{}", NULL);
    check("{tick:9.0000001,bat:null,balls:[{},{held:true}],name:'$$odd one'}", NULL);
    check("{balls:[{id:0},'...']}", NULL);
    check("{balls:{'1':{id:3}}}", NULL);
    check("{tick:9.01}", "tick: expected 9.01, found 9");
    check("{tick:'9'}", "tick: expected \"9\", found 9");
    check("{Tick:9}", "Tick: expected 9, found nothing");
    check("{gone:null}", "gone: expected null, found nothing");
    check("{balls:[]}", "balls[0]: expected the end of the list");
    check("{balls:[{},{},{}]}", "balls[2]: expected an object, found nothing");
    check("{balls:[{},{held:false}]}", "balls[1].held: expected false, found true");
    check("{tick:{a:'$absent'}}", "tick: expected an object");
}

static void each_operator_accepts_and_refuses(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"{bat:'$any'}", "{ack:'$any'}", "ack: expected a value"},
        {"{ack:'$absent'}", "{bat:'$absent'}", "bat: expected nothing, found null"},
        {"{tick:{$gte:9,$lt:10}}", "{tick:{$gt:9}}", "tick: expected above 9"},
        {"{tick:{$gt:8,$lte:9}}", "{tick:{$lt:9}}", "tick: expected below 9"},
        {"{tick:{$lte:99}}", "{name:{$lte:99}}", "name: expected at most 99"},
        {"{tick:{$eq:10,$within:1}}", "{tick:{$eq:10,$within:1},score:{a:2}}", "score.a:"},
        {"{score:{$eq:{b:2,a:1}}}", "{score:{$eq:{a:1}}}", "score: expected {\"a\":1}"},
        {"{ack:{$not:1}}", "{tick:{$not:9}}", "tick: expected anything but 9"},
        {"{tick:{$or:[1,9]}}", "{tick:{$or:[1,2]}}", "tick: expected one of [1,2]"},
        {"{balls:{$contains:{id:3}}}", "{balls:{$contains:{id:2}}}", "balls: expected some"},
        {"{name:{$contains:'odd'}}", "{name:{$contains:'even'}}", "name: expected text"},
        {"{balls:{$every:{x:{$gt:0}}}}", "{balls:{$every:{id:0}}}", "balls[1].id:"},
        {"{balls:{$length:{$gt:1}}}", "{score:{$length:3}}", "score.$length: expected 3"},
        {"{bat:{$type:'null'}}", "{ack:{$type:'null'}}", "ack: expected a value of type"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        check(cases[i][0], NULL);
        check(cases[i][1], cases[i][2]);
    }
}

static void only_a_whole_match_captures(void **state) {
    (void)state;
    variables scope = {.room_prefix = "t"};
    check_in(&scope, "{tick:'$t',type:'pong'}", PATTERN_DIFFERS, "type:");
    assert_int_equal(scope.count, 0);
    check_in(&scope, "{tick:'$t',name:'$n',balls:{$contains:{id:'$id',held:true}}}",
             PATTERN_MATCHED, NULL);
    check_in(&scope, "{tick:'$id+6',name:'$n'}", PATTERN_MATCHED, NULL);
    check_in(&scope, "{score:{a:'$t'}}", PATTERN_DIFFERS, "score.a: expected 9, found 1");
    check_in(&scope, "{score:{b:{$lt:'$t',$as:'t'},a:'$t-1'}}", PATTERN_MATCHED, NULL);
    check_in(&scope, "{tick:{$gt:'$never'}}", PATTERN_FAULTY, "tick: $never has no value yet");
    check_in(&scope, "{tick:{$gt:'$n'}}", PATTERN_FAULTY, "tick: expected a number");
    variables_truncate(&scope, 0);
}

static void messages_are_filled_in_exactly(void **state) {
    (void)state;
    variables scope = {.room_prefix = "t"};
    struct cJSON *x = parse("0.30000000000000004");
    struct cJSON *text = parse("{a:['$x','${room2}/${x}','$$x','$5'],room:'$room',big:1e999}");
    assert_true(variables_set(&scope, "x", x, 0));
    json_error error;
    struct cJSON *filled = variables_fill(&scope, text, &error);
    buffer out = {0};
    json_append_value(&out, filled);
    assert_string_equal(out.data, "{\"a\":[0.30000000000000004,\"t-room2/0.30000000000000004\","
                                  "\"$x\",\"$5\"],\"room\":\"t-room\",\"big\":1e999}");
    variables_truncate(&scope, 0);
    assert_null(variables_fill(&scope, text, &error));
    assert_string_equal(error.cause, "$x has no value yet");
    buffer_release(&out);
    json_release(x);
    json_release(text);
    json_release(filled);
}

static void wrong_operators_are_refused_before_use(void **state) {
    (void)state;
    static const char *const cases[] = {
        "{a:[{$near:1}]}", "{$gt:'1'}", "{$within:-1}", "{$or:{}}", "{$type:'int'}", "{$as:'$t'}",
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct cJSON *pattern = parse(cases[i]);
        json_error error;
        assert_false(pattern_check(pattern, &error));
        assert_non_null(strstr(cases[i], error.place));
        json_release(pattern);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(objects_match_in_part_and_lists_in_full),
        cmocka_unit_test(each_operator_accepts_and_refuses),
        cmocka_unit_test(only_a_whole_match_captures),
        cmocka_unit_test(messages_are_filled_in_exactly),
        cmocka_unit_test(wrong_operators_are_refused_before_use),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
