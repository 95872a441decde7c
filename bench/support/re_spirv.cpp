#include "re_spirv.h"

#include <re-spirv.h>

struct ReSpirv {
    respv::Shader shader;
};

ReSpirv *re_spirv_read(const void *spirv, size_t size) {
    auto read = std::make_unique<ReSpirv>();
    return read->shader.parse(spirv, size) ? read.release() : nullptr;
}

size_t re_spirv_specialize(const ReSpirv *shader, const uint32_t *values, uint32_t count) {
    std::vector<respv::SpecConstant> constants;
    for (uint32_t id = 0; id < count; id++)
        constants.emplace_back(id, std::vector{values[id]});
    std::vector<uint8_t> output;
    return respv::Optimizer::run(shader->shader, constants.data(), count, output) ? output.size() : 0;
}

void re_spirv_free(ReSpirv *shader) {
    delete shader;
}
