/* Whatever a converter program does, the load ends with a message. Scripts stand in for it. */
#include "formats/checks.h"

#include <sys/stat.h>
#include <sys/wait.h>

static void expect_from(const char *script, rst_result result, const char *words)
{
    char text[512];
    snprintf(text, sizeof text, "#!/bin/sh\n%s\n", script);
    write_text("rastrum-convert-assimp", text);
    CHECK(chmod("rastrum-convert-assimp", 0700) == 0, "chmod");
    expect_refusal(SAMPLES "flag.fbx", NULL, result, words);
    CHECK(waitpid(-1, NULL, WNOHANG) < 0, "a child is left after: %s", script);
}

TEST(without_it_the_message_says_what_to_install)
{
    expect_refusal(SAMPLES "flag.fbx", NULL, RST_ERR_UNSUPPORTED, "libassimp-dev");
    expect_refusal(SAMPLES "balls.step", NULL, RST_ERR_UNSUPPORTED, "libocct-data-exchange-dev");
    expect_from("exit 127", RST_ERR_UNSUPPORTED, "cannot load its libraries");
    expect_from("exit 3", RST_ERR_UNSUPPORTED, "another version");
}

TEST(a_crash_is_a_message)
{
    expect_from("kill -SEGV $$", RST_ERR_FORMAT, "crashed (Segmentation fault)");
    expect_from("exit 0", RST_ERR_FORMAT, "crashed (no result)");
    /* It asks for the model, and is gone before the answer. */
    expect_from("head -c 16 /dev/zero >&0", RST_ERR_FORMAT, "crashed");
    expect_from("echo this is no message of the protocol >&0; exec sleep 60", RST_ERR_FORMAT,
                "crashed");
}

TEST(a_hang_is_a_message)
{
    setenv("RASTRUM_CONVERTER_SECONDS", "0.1", 1);
    expect_from("exec sleep 60", RST_ERR_LIMIT, "stopped after 0.1 seconds");
    unsetenv("RASTRUM_CONVERTER_SECONDS");
}

TEST(a_result_past_the_limit_is_refused_unread)
{
    expect_from("printf '\\3\\0\\0\\0\\0\\0\\0\\0\\0\\0\\0\\0\\0\\1\\0\\0' >&0; exec sleep 60",
                RST_ERR_LIMIT, "unpacked bytes");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FORMAT_TEST(without_it_the_message_says_what_to_install),
        FORMAT_TEST(a_crash_is_a_message),
        FORMAT_TEST(a_hang_is_a_message),
        FORMAT_TEST(a_result_past_the_limit_is_refused_unread),
    };
    setenv("RASTRUM_CONVERTERS", ".", 1);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
