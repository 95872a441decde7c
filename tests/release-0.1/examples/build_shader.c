// Builds a compute shader that replaces each number in a buffer with the steps that the Collatz sequence
// takes from it to 1, and writes it as SPIR-V.
#include <hone/builder.h>
#include <stdio.h>

static void build(hone_builder *b) {
    hone_type uint32 = hone_numeric_type(b, HONE_UINT, 32, 1);
    hone_value one = hone_imm_uint(b, 32, 1);
    hone_set_workgroup_size(b, 64, 1, 1);
    hone_value index = hone_channel(b, hone_load(b, hone_builtin(b, HONE_GLOBAL_INVOCATION_ID)), 0);
    hone_value slot = hone_element(b, hone_storage_buffer(b, 0, 0, uint32), index);

    hone_value number = hone_local(b, uint32), steps = hone_local(b, uint32);
    hone_store(b, number, hone_load(b, slot));
    hone_store(b, steps, hone_imm_uint(b, 32, 0));

    hone_value loop = hone_loop(b);
    hone_value n = hone_load(b, number);
    hone_value done = hone_if(b, hone_uge(b, one, n));
    hone_break(b, loop);
    hone_end(b, done);
    hone_value is_odd = hone_ieq(b, hone_iand(b, n, one), one);
    hone_value up = hone_iadd(b, hone_imul(b, n, hone_imm_uint(b, 32, 3)), one);
    hone_store(b, number, hone_bcsel(b, is_odd, up, hone_udiv(b, n, hone_imm_uint(b, 32, 2))));
    hone_store(b, steps, hone_iadd(b, hone_load(b, steps), one));
    hone_end(b, loop);

    hone_store(b, slot, hone_load(b, steps));
}

int main(void) {
    hone_module *module;
    hone_message message;
    hone_buffer spirv = {0};
    hone_status status = hone_module_create(HONE_STAGE_COMPUTE, NULL, &module, &message);
    if (status == HONE_OK) {
        hone_builder *b = hone_builder_create(module);
        build(b);
        status = hone_builder_finish(b, &message);
    }
    if (status == HONE_OK)
        status = hone_module_optimize(module, NULL, &message);
    if (status == HONE_OK)
        status = hone_module_write(module, &spirv, &message);
    if (status == HONE_OK)
        fwrite(spirv.data, 1, spirv.size, stdout);
    else
        fprintf(stderr, "%s\n", message.text);
    hone_buffer_free(&spirv);
    hone_module_free(module);
    return status != HONE_OK;
}
