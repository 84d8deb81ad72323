/* rastrum info: what a model holds. The text is laid out from the JSON, so the two always agree. */
#include "loaded_model.h"

#include <rastrum/info.h>

#include <cJSON.h>

#include <string.h>

/* Zero, false and empty values say nothing, and are left out of the text. */
static bool is_worth_printing(const cJSON *value)
{
    return cJSON_IsTrue(value) || value->child || (cJSON_IsString(value) && *value->valuestring) ||
           (cJSON_IsNumber(value) && value->valuedouble != 0);
}

static void print_value(const cJSON *value, int digits)
{
    if (cJSON_IsString(value)) {
        print_text(stdout, value->valuestring);
    } else if (cJSON_IsNumber(value)) {
        printf("%.*g", digits, value->valuedouble);
    }
    const char *separator = "";
    for (const cJSON *member = value->child; member; member = member->next) {
        if (!member->string || is_worth_printing(member)) {
            bool labelled = member->string && strcmp(member->string, "name") != 0;
            printf("%s%s%s", separator, labelled ? member->string : "",
                   labelled && !cJSON_IsTrue(member) ? " " : "");
            print_value(member, digits);
            separator = member->string ? ", " : " ";
        }
    }
}

static void print_summary(const cJSON *json)
{
    for (const cJSON *field = json->child; field; field = field->next) {
        if (!is_worth_printing(field)) {
            continue;
        }
        printf("%-11s ", field->string);
        if (cJSON_IsArray(field)) {
            printf("%d", cJSON_GetArraySize(field));
            size_t index = 0;
            for (const cJSON *entry = field->child; entry; entry = entry->next) {
                printf("\n  %3zu  ", index++);
                print_value(entry, 5);
            }
        } else {
            print_value(field, 12);
        }
        putchar('\n');
    }
}

static rst_result describe(const loaded_model *loaded, const settings *given)
{
    rst_bytes text;
    TRY(name_failure(loaded, rst_model_info(loaded->ctx, loaded->model, &loaded->pose, &text)));
    cJSON *json = given->json ? NULL : cJSON_Parse((const char *)text.data);
    const bool printable = given->json || json;
    if (given->json) {
        fputs((const char *)text.data, stdout);
    } else if (json) {
        cJSON_DeleteItemFromObject(json, "objects");
        print_summary(json);
    }
    cJSON_Delete(json);
    rst_free(loaded->ctx, text.data);
    if (!printable) {
        return fail_memory(loaded->ctx);
    }
    report_warnings(loaded);
    return RST_OK;
}

static exit_status run(const settings *given)
{
    return run_on_model(given, describe);
}

const command info_command = {
    .name = "info",
    .operands = "MODEL",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "list what a model holds",
    .details = "Prints counts, bounds, materials, images, cameras, lights, animations, scenes and\n"
               "variants. Triangles, vertices and bounds are those drawn, instances included.\n\n"
               "  rastrum info chair.glb --json\n",
    .groups = OPTIONS_JSON | RST_OPTIONS_POSE | OPTIONS_LIMITS | OPTIONS_GENERAL,
    .run = run,
};
