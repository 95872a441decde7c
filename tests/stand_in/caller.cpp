// Calls the parts of spvtools::Optimizer that glslc's command line cannot reach.
//
//     stand_in_caller link NEXT.spv < in.spv > out.spv      the passes that glslang runs across stages
//     stand_in_caller defaults ID BITS < in.spv > out.spv   sets a constant's default, as one word
//     stand_in_caller refused < in.spv > out.spv            a pass that hone lacks
#include <cstring>
#include <fstream>
#include <iostream>
#include <iterator>
#include <spirv-tools/optimizer.hpp>

namespace {

using Words = std::vector<uint32_t>;

Words read_words(std::istream &stream) {
    std::string bytes(std::istreambuf_iterator<char>(stream), {});
    Words words(bytes.size() / sizeof(uint32_t));
    std::memcpy(words.data(), bytes.data(), words.size() * sizeof(uint32_t));
    return words;
}

template <typename... Passes> bool run_in_place(Words &module, Passes... passes) {
    spvtools::Optimizer optimizer(SPV_ENV_VULKAN_1_2);
    optimizer.SetMessageConsumer([](spv_message_level_t, const char *, const spv_position_t &,
                                    const char *text) { std::cerr << text << '\n'; });
    (optimizer.RegisterPass(std::move(passes)), ...);
    return optimizer.Run(module.data(), module.size(), &module);
}

bool link(Words &module, const std::string &next_path) {
    std::ifstream file(next_path, std::ios::binary);
    Words next = read_words(file);
    std::unordered_set<uint32_t> locations, built_ins;
    return run_in_place(next, spvtools::CreateAnalyzeLiveInputPass(&locations, &built_ins)) &&
           run_in_place(module, spvtools::CreateEliminateDeadOutputStoresPass(&locations, &built_ins),
                        spvtools::CreateAggressiveDCEPass(false, true),
                        spvtools::CreateEliminateDeadOutputComponentsPass(),
                        spvtools::CreateAggressiveDCEPass(false, true));
}

bool carry_out(const std::vector<std::string> &arguments, Words &module) {
    if (arguments[0] == "link")
        return link(module, arguments[1]);
    if (arguments[0] == "refused")
        return run_in_place(module, spvtools::CreateStripDebugInfoPass(),
                            spvtools::CreateGraphicsRobustAccessPass());
    std::unordered_map<uint32_t, Words> bits;
    bits[static_cast<uint32_t>(std::stoul(arguments[1]))] = {
        static_cast<uint32_t>(std::stoul(arguments[2], nullptr, 0))};
    return run_in_place(module, spvtools::CreateSetSpecConstantDefaultValuePass(bits));
}

} // namespace

int main(int argc, char **argv) {
    Words module = read_words(std::cin);
    bool succeeded = carry_out({argv + 1, argv + argc}, module);
    std::cout.write(reinterpret_cast<const char *>(module.data()),
                    static_cast<std::streamsize>(module.size() * sizeof(uint32_t)));
    return !succeeded;
}
