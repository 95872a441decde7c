// A back end's use of its own pass: reads SPIR-V from the standard input, lowers it, and prints the IR.
//
//     hone rules --ops vendor.ops vendor.rules --emit-c add_vendor > pass.c
//     cc driver.c pass.c -lhone -lm
#include <hone/rules.h>
#include <stdio.h>

hone_status add_vendor(hone_rules *rules, hone_message *message);

int main(void) {
    static uint32_t spirv[1 << 20];
    size_t size = fread(spirv, 1, sizeof spirv, stdin);
    hone_message message;
    hone_rules *rules = NULL;
    hone_module *module = NULL;
    hone_buffer text = {0};
    hone_options options = HONE_OPTIONS_INIT;

    // Once, as the driver starts.
    int failed = hone_rules_create(NULL, &rules, &message) || add_vendor(rules, &message) ||
                 hone_rules_enable(rules, "mali", &message);
    options.rules = rules;

    // For each shader, on any thread.
    failed = failed || hone_module_read(spirv, size, &options, &module, &message) ||
             hone_module_optimize(module, &options, &message) ||
             hone_module_print(module, HONE_FORMAT_TEXT, &text, &message);

    if (failed)
        fprintf(stderr, "%s\n", message.text);
    else
        fputs(text.data, stdout);
    hone_buffer_free(&text);
    hone_module_free(module);
    hone_rules_free(rules);
    return failed;
}
