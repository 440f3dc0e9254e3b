/* The JSON reader and writer, held to jansson. */
#include "unit.h"

#include <jansson.h>
#include <stdlib.h>

#include "base/emit.h"
#include "base/random.h"
#include "base/scan.h"
#include "base/utf8.h"

static void assert_same(const struct value *ours, const json_t *theirs)
{
    static const json_type types[] = {JSON_NULL,   JSON_FALSE, JSON_TRUE,  JSON_REAL,
                                      JSON_STRING, JSON_ARRAY, JSON_OBJECT};
    size_t index = 0;

    assert_int_equal(types[ours->type], json_typeof(theirs));
    if (ours->type == VALUE_STRING)
        assert_string_equal(ours->text, json_string_value(theirs));
    if (ours->type == VALUE_NUMBER)
        assert_true(strtod(ours->text, NULL) == json_real_value(theirs));
    assert_int_equal(ours->count, json_array_size(theirs) + json_object_size(theirs));
    for (const struct value *member = ours->first; member; member = member->next)
        assert_same(member, member->key ? json_object_get(theirs, member->key)
                                        : json_array_get(theirs, index++));
}

TEST(the_reader_agrees_with_jansson_on_damaged_text)
{
    static const char whole[] = "{\"a\":[1,-0.5e+3,true,false,null,{}],\"bb\":"
                                "\"x\\n\\\"\\u00e9\\ud83d\\ude00\", \"ccc\" : [ ] }";
    static const char letters[] = "{}[]\",:\\ue0189.-+ \tntfd";
    uint64_t seed = 1;
    size_t valid = 0;

    for (int trial = 0; trial < 50000; trial++) {
        SCOPED_ARENA(arena);
        char *text = arena_strdup(&arena, whole);
        json_error_t problem;

        for (uint64_t edits = random_below(&seed, 3); edits; edits--)
            text[random_below(&seed, sizeof whole - 1)] =
                letters[random_below(&seed, sizeof letters)];

        json_t *theirs = json_loads(
            text, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES, &problem);
        const struct value *ours = scan_json(&arena, text);
        if (theirs) {
            assert_non_null(ours);
            assert_same(ours, theirs);
            valid++;
        } else if (json_error_code(&problem) != json_error_numeric_overflow &&
                   json_error_code(&problem) != json_error_duplicate_key) {
            assert_null(ours);
        }
        json_decref(theirs);
    }
    assert_in_range(valid, 10000, 40000);
}

TEST(jansson_reads_back_any_bytes_that_are_written)
{
    uint64_t seed = 2;

    for (int trial = 0; trial < 5000; trial++) {
        SCOPED_ARENA(arena);
        SCOPED_EMITTER(json);
        const uint64_t bytes[2] = {random_next(&seed), 0};

        emit_object(&json, NULL);
        emit_text(&json, "text", (const char *)bytes);
        emit_integer(&json, "number", (int64_t)bytes[0]);
        emit_line_end(&json);

        json_t *read = json_loads(json.bytes, 0, NULL);
        assert_non_null(read);
        assert_string_equal(json_string_value(json_object_get(read, "text")),
                            utf8_repair(&arena, (const char *)bytes));
        assert_int_equal(json_integer_value(json_object_get(read, "number")), bytes[0]);
        json_decref(read);
    }
}

TEST(nesting_is_bounded)
{
    SCOPED_ARENA(arena);
    char *text = NEW_ARRAY(&arena, char, 100001);

    assert_null(scan_json(&arena, memset(text, '[', 100000)));
}

RUN_TESTS(CASE(the_reader_agrees_with_jansson_on_damaged_text),
          CASE(jansson_reads_back_any_bytes_that_are_written), CASE(nesting_is_bounded))
