/* What is masked as a secret, and what only looks like one. */
#include "unit.h"

#include "base/secrets.h"
#include "base/shell.h"

static void check_command(const char *typed, const char *expected)
{
    SCOPED_ARENA(arena);
    struct strings words = {0};

    assert_true(shell_split(&arena, typed, &words));

    const struct strings masked = secrets_mask_words(&arena, words, NULL);
    assert_string_equal(strings_join(&arena, masked, "|"), expected);
    assert_string_equal(strings_join(&arena, secrets_mask_words(&arena, masked, NULL), "|"),
                        expected);
}

TEST(values_that_are_named_like_secrets_are_masked)
{
    check_command("x --password=a --api-key b -Ddb.authToken=c",
                  "x|--password=***|--api-key|***|-Ddb.authToken=***");
    check_command("env 'MYSQL_PWD=a b;c' AWS_SECRET_ACCESS_KEY=d x",
                  "env|MYSQL_PWD=***|AWS_SECRET_ACCESS_KEY=***|x");
    check_command("'--set=a.env=PGPASSWORD=$a b'", "--set=a.env=PGPASSWORD=***");
    check_command("psql 'host=h password=a user=u'", "psql|host=h password=*** user=u");
    check_command("curl -H 'Authorization: Bearer a b' 'h/?x=1&token=a&y=2'",
                  "curl|-H|Authorization: ***|h/?x=1&token=***&y=2");
    check_command("sh -c \"PGPASSWORD='a b' psql --pass c; echo done\"",
                  "sh|-c|PGPASSWORD=*** psql --pass ***; echo done");
    check_command("sh -c 'x \"--secret=a b\" y'", "sh|-c|x \"--secret=***\" y");
}

TEST(a_secret_ends_where_its_context_says)
{
    check_command("bash -ec 'TOKEN=a; x' --set 'a.prepare=PGPASS=b psql f'",
                  "bash|-ec|TOKEN=***; x|--set|a.prepare=PGPASS=*** psql f");
    check_command("'v:a.env=SSHPASS=$a b' --setup 'DBPASS=c x'",
                  "v:a.env=SSHPASS=***|--setup|DBPASS=*** x");
    check_command("'{\"password\": \"a b\", \"n\": 1}' 'Authorization:Bearer a'",
                  "{\"password\": \"***\", \"n\": 1}|Authorization:***");
    check_command("sh -c \"# don't\nx --secretkey='a b' y\"", "sh|-c|# don't\nx --secretkey=*** y");
    check_command("https://abcdefghij0123456789@h/x", "https://***@h/x");
}

TEST(the_password_of_a_url_is_masked)
{
    check_command("postgres://u:a@h/db redis://:a@b/c@h", "postgres://u:***@h/db|redis://:***@h");
    check_command("--urls=a://u:p@h,b://v:q@i", "--urls=a://u:***@h,b://v:***@i");
}

TEST(what_only_looks_like_a_secret_stays)
{
    check_command("sort --key=2 --pass 1 --max-tokens=9 PWD=/x",
                  "sort|--key=2|--pass|1|--max-tokens=9|PWD=/x");
    check_command("x --password-file=f --no-password db --password -v",
                  "x|--password-file=f|--no-password|db|--password|-v");
    check_command("http://h:8080/a@b ssh://git@h:22", "http://h:8080/a@b|ssh://git@h:22");
    check_command("sh -c 'x --token=\"$TOKEN\" --password $P'",
                  "sh|-c|x --token=\"$TOKEN\" --password $P");
}

TEST(known_secrets_are_masked_in_output)
{
    SCOPED_ARENA(arena);
    const struct strings known = strings_split(&arena, "x hunter2", ' ');

    assert_string_equal(secrets_mask_output(&arena, "exit: x is not ahunter2b", known),
                        "exit: *** is not a***b");
}

RUN_TESTS(CASE(values_that_are_named_like_secrets_are_masked),
          CASE(a_secret_ends_where_its_context_says), CASE(the_password_of_a_url_is_masked),
          CASE(what_only_looks_like_a_secret_stays), CASE(known_secrets_are_masked_in_output))
