#include "formats/convert/convert.h"

#include "formats/convert/child.h"
#include "formats/convert/protocol.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

RST_DECLARE_READER(glb);

enum {
    PIECE_BYTES = 256 * 1024,
    BASE_MEMORY = 512 << 20, /* for the libraries themselves, and the stacks of their threads */
    EXIT_NOT_LOADED = 127,   /* from the dynamic loader */
};

/* A program may take the base time, and more for each megabyte that it is given: a hundred times
 * what ordinary files need. */
typedef struct program {
    const char *name, *library, *packages;
    double base_seconds, seconds_per_megabyte;
} program;

typedef struct conversion {
    rst_reader *reader;
    const program *program;
    rst_child child;
    double started, seconds_per_byte;
    bool lost;         /* the child stopped talking sense; its status tells why */
    char warning[256]; /* the latest, which may explain a failure */
    rst_conventions conventions;
    rst_source glb;
} conversion;

static rst_result check_link(conversion *c, bool good)
{
    c->lost = !good;
    return good ? RST_OK : RST_ERR_FORMAT;
}

static rst_result send_source(conversion *c, const rst_source *source)
{
    rst_reader *reader = c->reader;
    char *piece = rst_alloc(reader->ctx, PIECE_BYTES, 1);
    RST_NEED(reader, piece);
    c->child.deadline += c->seconds_per_byte * (double)source->size;
    /* Few of the libraries' readers expect a byte order mark. */
    uint64_t at =
        rst_source_read(source, 0, 3, piece) && !memcmp(piece, RST_BYTE_ORDER_MARK, 3) ? 3 : 0;
    const rst_message message = {RST_MESSAGE_FILE, source->size - at};
    rst_result result = check_link(c, rst_child_send(&c->child, &message, sizeof message));
    for (; result == RST_OK && at < source->size; at += PIECE_BYTES) {
        const size_t size = (size_t)RST_MIN(source->size - at, PIECE_BYTES);
        result = rst_source_read(source, at, size, piece)
                     ? check_link(c, rst_child_send(&c->child, piece, size))
                     : RST_FAIL(reader, RST_ERR_IO, "cannot read all of the file");
    }
    rst_free(reader->ctx, piece);
    return result;
}

static rst_result send_reference(conversion *c, const char *reference)
{
    rst_reader *reader = c->reader;
    rst_source source;
    rst_result result = rst_open_reference(reader, reference, &source);
    if (result == RST_OK) {
        result = RST_CHARGE(reader, file_bytes, source.size);
        result = result == RST_OK ? send_source(c, &source) : result;
    } else if (result == RST_ERR_IO) {
        const rst_message message = {RST_MESSAGE_NO_FILE};
        snprintf(c->warning, sizeof c->warning, "the part %s", rst_error_message(reader->ctx));
        result = rst_warn(reader, "the part %s", rst_error_message(reader->ctx));
        result = result == RST_OK
                     ? check_link(c, rst_child_send(&c->child, &message, sizeof message))
                     : result;
    }
    rst_source_close(reader->ctx, &source);
    return result;
}

static rst_result receive_glb(conversion *c, uint64_t size)
{
    RST_TRY(RST_CHARGE(c->reader, unpacked_bytes, size));
    void *bytes = rst_alloc(c->reader->ctx, (size_t)RST_MIN(size, SIZE_MAX), 1);
    RST_NEED(c->reader, bytes);
    c->glb = (rst_source){.data = bytes, .size = size, .owned = bytes};
    return check_link(c, rst_child_receive(&c->child, bytes, (size_t)size));
}

static rst_result handle_message(conversion *c)
{
    rst_reader *reader = c->reader;
    rst_message message;
    RST_TRY(check_link(c, rst_child_receive(&c->child, &message, sizeof message)));
    if (message.kind == RST_MESSAGE_GLB) {
        return receive_glb(c, message.size);
    }
    char text[RST_MAX_MESSAGE_TEXT] = "";
    RST_TRY(check_link(c, message.size < sizeof text &&
                              rst_child_receive(&c->child, text, (size_t)message.size)));
    switch (message.kind) {
    case RST_MESSAGE_OPEN:
        return *text ? send_reference(c, text) : send_source(c, &reader->source);
    case RST_MESSAGE_WARNING:
        snprintf(c->warning, sizeof c->warning, "%.200s", text);
        return rst_warn(reader, "%s", text);
    case RST_MESSAGE_CONVENTIONS:
        memcpy(&c->conventions, text, sizeof c->conventions);
        return RST_OK;
    case RST_MESSAGE_FAILURE:
        return RST_FAIL(reader, RST_ERR_FORMAT, "%s cannot read it as %s: %.*s%s%s",
                        c->program->library, reader->format->about.name,
                        (int)RST_MIN(strcspn(text, "\r\n"), 300), text, *c->warning ? "; " : "",
                        c->warning);
    case RST_MESSAGE_OUT_OF_MEMORY:
        return RST_FAIL(reader, RST_ERR_LIMIT,
                        "converting it takes more memory than there is, or than the limit of "
                        "%" PRIu64 " unpacked bytes",
                        reader->limits.unpacked_bytes);
    default:
        return check_link(c, false);
    }
}

static rst_result not_installed(const conversion *c, const char *problem)
{
    return RST_FAIL(c->reader, RST_ERR_UNSUPPORTED,
                    "%s needs the program %s, which %s; install the package rastrum-converters, or "
                    "build Rastrum with %s (on Debian: %s)",
                    c->reader->format->about.name, c->program->name, problem, c->program->library,
                    c->program->packages);
}

static rst_result explain_loss(const conversion *c, int status)
{
    if (c->child.timed_out) {
        return RST_FAIL(c->reader, RST_ERR_LIMIT,
                        "%s was stopped after %.3g seconds; the file may be damaged, or set "
                        "RASTRUM_CONVERTER_SECONDS to allow more",
                        c->program->name, c->child.deadline - c->started);
    }
    if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_NOT_LOADED) {
        return not_installed(c, "cannot load its libraries");
    }
    if (WIFEXITED(status) && WEXITSTATUS(status) == RST_EXIT_OTHER_VERSION) {
        return not_installed(c, "is of another version");
    }
    const bool crashed = WIFSIGNALED(status) && WTERMSIG(status) != SIGKILL;
    return RST_FAIL(c->reader, RST_ERR_FORMAT, "%s crashed (%s); the file may be damaged",
                    c->program->name, crashed ? strsignal(WTERMSIG(status)) : "no result");
}

static void set_deadline(conversion *c)
{
    const char *setting = getenv("RASTRUM_CONVERTER_SECONDS");
    char text[32 + RST_TEXT_PADDING] = "";
    snprintf(text, 32, "%s", setting ? setting : "");
    double seconds = 0;
    if (!rst_parse_number(text, &seconds) || !(seconds > 0)) {
        seconds = c->program->base_seconds;
        c->seconds_per_byte = c->program->seconds_per_megabyte / 1e6;
    }
    c->started = rst_child_clock();
    c->child.deadline = c->started + seconds;
}

static rst_result run(conversion *c)
{
    char memory[24];
    snprintf(memory, sizeof memory, "%" PRIu64,
             RST_MIN(c->reader->limits.unpacked_bytes, UINT64_MAX / 2) + BASE_MEMORY);
    const char *const arguments[] = {c->program->name, RST_CONVERT_VERSION,
                                     c->reader->format->about.name, memory, NULL};
    const int error = rst_child_start(&c->child, arguments);
    if (error == ENOENT) {
        return not_installed(c, "is not installed");
    }
    if (error) {
        return RST_FAIL(c->reader, RST_ERR_IO, "cannot run %s: %s", c->program->name,
                        strerror(error));
    }
    set_deadline(c);
    rst_result result = RST_OK;
    while (result == RST_OK && !c->glb.data) {
        result = handle_message(c);
    }
    const int status = rst_child_stop(&c->child);
    return c->lost ? explain_loss(c, status) : result;
}

static rst_result read_glb(conversion *c)
{
    rst_reader *reader = c->reader;
    const rst_source original = reader->source;
    reader->source = c->glb;
    const rst_result result = rst_read_glb(reader);
    reader->source = original;

    rst_model *model = reader->model;
    const double meters = c->conventions.meters_per_unit;
    model->format = reader->format->about.name;
    model->meters_per_unit = isfinite(meters) && meters > 0 ? meters : 0;
    model->up = c->conventions.z_up ? RST_MODEL_Z_UP : RST_MODEL_Y_UP;
    model->flat_shaded = false;
    return result;
}

static rst_result convert(rst_reader *reader, const program *converter)
{
    conversion c = {reader, converter};
    rst_result result = run(&c);
    result = result == RST_OK ? read_glb(&c) : result;
    rst_source_close(reader->ctx, &c.glb);
    return result;
}

rst_result rst_read_with_assimp(rst_reader *reader)
{
    static const program assimp = {"rastrum-convert-assimp", "assimp", "libassimp-dev", 20, 5};
    return convert(reader, &assimp);
}

rst_result rst_read_with_occt(rst_reader *reader)
{
    static const program occt = {"rastrum-convert-occt", "Open CASCADE",
                                 "libocct-data-exchange-dev", 60, 30};
    return convert(reader, &occt);
}
