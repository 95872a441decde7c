// See job.h.
#include "job.h"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <iomanip>
#include <sstream>

#include "hone/reflect.h"

namespace stand_in {
namespace {

constexpr uint8_t all_components = 0xf;
constexpr uint32_t built_in_bits = 32;
constexpr size_t id_bound_word = 3;

// A compiler that links this library has no flags of hone's, so these come from the environment.
const char *variable(const char *name) {
    const char *value = std::getenv(name);
    return value && *value ? value : nullptr;
}

hone_options no_options() {
    hone_options options = HONE_OPTIONS_INIT;
    options.level = HONE_LEVEL_NONE;
    return options;
}

void print_ir(void *stream, const char *pass, const char *text) {
    *static_cast<std::ostream *>(stream) << "// after " << pass << text << '\n';
}

using BufferOwner = std::unique_ptr<hone_buffer, void (*)(hone_buffer *)>;

// As hone_options.spec_text takes bits: with just the digits that the constant has.
void print_bits(std::ostream &text, const std::vector<uint32_t> &words, uint32_t width) {
    uint64_t bits = words.size() > 1 ? uint64_t{words[1]} << 32 | words[0] : words[0];
    if (width == 1)
        text << (bits != 0);
    else
        text << "0x" << std::hex << std::setfill('0') << std::setw(static_cast<int>(width / 4))
             << (width && width < 64 ? bits & ((uint64_t{1} << width) - 1) : bits) << std::dec;
}

void tell(const Listeners &listeners, spv_message_level_t level, const std::string &text) {
    if (listeners.consumer)
        listeners.consumer(level, "", spv_position_t{}, ("hone: " + text).c_str());
}

} // namespace

bool complain(const Listeners &listeners, const std::string &text) {
    tell(listeners, SPV_MSG_ERROR, text);
    return false;
}

Job::Job(const uint32_t *words, size_t count, const spv_optimizer_options_t &settings,
         const Listeners &listeners)
    : module_(words, words + count), settings_(settings), listeners_(listeners), options_(no_options()) {
}

bool Job::refuse(const std::string &text) const {
    return complain(listeners_, text);
}

bool Job::add_flag(const std::string &flag, Unused unused) {
    bool changes_mind = unused != Unused::ignored && unused_ != Unused::ignored && unused != unused_;
    // In one run hone would relax first, and then convert what the caller meant to leave in 32 bits.
    bool relaxes_late = flag == "--relax-float-ops" && options_.flags & HONE_RELAXED_TO_HALF;
    if ((changes_mind || relaxes_late) && !flush())
        return false;
    hone_message message;
    if (hone_options_add_flag(&options_, flag.c_str(), &message) != HONE_OK)
        return refuse(message.text);
    if (unused != Unused::ignored)
        unused_ = unused;
    return has_work_ = true;
}

// It flushes because a constant that an earlier pass has frozen takes no new default.
bool Job::set_spec_defaults(const std::string &text) {
    if (!flush())
        return false;
    spec_text_ = text;
    options_.spec_text = spec_text_.c_str();
    options_.flags |= HONE_SET_SPEC_DEFAULTS;
    return has_work_ = true;
}

bool Job::set_spec_defaults(const BitsById &bits) {
    hone_module *module = nullptr;
    hone_buffer list{};
    hone_message message;
    hone_status status = hone_module_read(module_.data(), size_in_bytes(), nullptr, &module, &message);
    std::unique_ptr<hone_module, void (*)(hone_module *)> module_owner(module, hone_module_free);
    BufferOwner list_owner(&list, hone_buffer_free);
    if (status != HONE_OK || hone_list(module, HONE_LIST_SPEC_CONSTANTS, 0, &list, &message) != HONE_OK)
        return refuse(message.text);
    std::ostringstream text;
    text.imbue(std::locale::classic());
    for (const auto *constant = static_cast<const hone_value *>(list.data); *constant; constant++) {
        auto given = bits.find(*hone_decoration(module, *constant, -1, HONE_DECORATION_SPEC_ID));
        if (given == bits.end() || given->second.empty())
            continue;
        text << ' ' << given->first << '=';
        print_bits(text, given->second, hone_shape_of(module, *constant).bits);
    }
    return set_spec_defaults(text.str());
}

bool Job::find_live_inputs(IdSet &locations, IdSet &built_ins) {
    if (!flush())
        return false;
    hone_stage_inputs inputs;
    hone_message message;
    if (hone_find_stage_inputs(module_.data(), size_in_bytes(), nullptr, &inputs, &message) != HONE_OK)
        return refuse(message.text);
    for (uint32_t location = 0; location < HONE_MAX_LOCATIONS; location++)
        if (inputs.read[location])
            locations.insert(location);
    for (uint32_t built_in = 0; built_in < built_in_bits; built_in++)
        if (inputs.built_ins >> built_in & 1)
            built_ins.insert(built_in);
    return true;
}

bool Job::remove_dead_output_stores(const IdSet &locations, const IdSet &built_ins) {
    if (options_.next_stage && !flush())
        return false;
    next_stage_ = {};
    for (uint32_t location = 0; location < HONE_MAX_LOCATIONS; location++) {
        next_stage_.read[location] = locations.count(location) ? all_components : 0;
        next_stage_.declared[location] = all_components;
    }
    for (uint32_t built_in = 0; built_in < built_in_bits; built_in++)
        next_stage_.built_ins |= static_cast<uint32_t>(built_ins.count(built_in)) << built_in;
    options_.next_stage = &next_stage_;
    return has_work_ = true;
}

bool Job::remove_dead_outputs() {
    if (!options_.next_stage)
        return refuse(
            "outputs are removed only after CreateEliminateDeadOutputStoresPass has said which are read");
    std::fill(std::begin(next_stage_.declared), std::end(next_stage_.declared), 0);
    return true;
}

void Job::settle_options() {
    // glslang 15 and older legalise HLSL with a list of passes of their own, which has these two.
    if (options_.flags & HONE_INLINE_ALL && options_.flags & HONE_FIX_INTERPOLATION)
        options_.flags |= HONE_LEGALIZE_HLSL;
    if (unused_ != Unused::removed)
        options_.flags |= HONE_PRESERVE_INTERFACE | HONE_PRESERVE_BINDINGS;
    if (settings_.preserves_bindings)
        options_.flags |= HONE_PRESERVE_BINDINGS;
    if (unused_ == Unused::removed && !settings_.preserves_bindings)
        options_.flags |= HONE_TRIM_INTERFACE;
    options_.disabled_passes = variable("HONE_DISABLE");
    options_.disabled_rules = variable("HONE_DISABLE_RULES");
    options_.on_ir = listeners_.ir ? print_ir : nullptr;
    options_.user = listeners_.ir;
}

bool Job::flush() {
    if (!has_work_)
        return true;
    settle_options();
    hone_buffer out;
    hone_message message;
    auto start = std::chrono::steady_clock::now();
    hone_status status = hone_optimize(module_.data(), size_in_bytes(), &options_, &out, &message);
    BufferOwner owner(&out, hone_buffer_free);
    if (listeners_.times)
        *listeners_.times << "hone "
                          << std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()
                          << " s\n";
    if (status < 0)
        return refuse(message.text);
    if (status == HONE_COPIED_THROUGH)
        tell(listeners_, SPV_MSG_WARNING, message.text);
    const auto *words = static_cast<const uint32_t *>(out.data);
    module_.assign(words, words + out.size / sizeof(uint32_t));
    options_ = no_options();
    unused_ = Unused::ignored;
    has_work_ = false;
    return true;
}

bool Job::finish(std::vector<uint32_t> &result) {
    if (!flush())
        return false;
    if (module_.size() <= id_bound_word)
        return refuse("the module is shorter than SPIR-V's header");
    if (module_[id_bound_word] > settings_.max_id_bound)
        return refuse("the module needs more ids than the options allow");
    result = std::move(module_);
    return true;
}

} // namespace stand_in
