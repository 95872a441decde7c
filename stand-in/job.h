// One call of Optimizer::Run, in terms of hone's public API.
//
// hone has one pipeline and a set of options, where SPIRV-Tools has a list of passes. So each pass in the
// list only adds to the options, and hone runs once at the end. The few passes whose place in the list
// changes the result first *flush*: they have hone carry out what has been asked so far.
#ifndef HONE_STAND_IN_JOB_H
#define HONE_STAND_IN_JOB_H

#include <functional>
#include <spirv-tools/optimizer.hpp>

#include "hone/hone.h"

// The public header only names this. See c_interface.cpp for why it is ours.
struct spv_optimizer_options_t {
    static constexpr char own_mark = 'h';
    char mark = own_mark; // SPIRV-Tools' own struct starts with a bool
    bool preserves_bindings = false;
    uint32_t max_id_bound = kDefaultMaxIdBound;
};

namespace stand_in {

using IdSet = std::unordered_set<uint32_t>;
using BitsById = std::unordered_map<uint32_t, std::vector<uint32_t>>; // the low word first

// Where a job's output goes, besides the module.
struct Listeners {
    spvtools::MessageConsumer consumer;
    std::ostream *ir = nullptr, *times = nullptr;
};

// What a pass does, in SPIRV-Tools, with the resources and inputs that nothing uses.
enum class Unused : uint8_t { ignored, kept, removed };

// Tells the consumer of an error, and returns false.
bool complain(const Listeners &listeners, const std::string &text);

// A call that returns false has told the consumer why.
class Job {
  public:
    Job(const uint32_t *words, size_t count, const spv_optimizer_options_t &settings,
        const Listeners &listeners);

    bool add_flag(const std::string &flag, Unused unused);
    bool refuse(const std::string &text) const;
    // `text` is as hone_options.spec_text.
    bool set_spec_defaults(const std::string &text);
    bool set_spec_defaults(const BitsById &bits);
    bool find_live_inputs(IdSet &locations, IdSet &built_ins);
    bool remove_dead_output_stores(const IdSet &locations, const IdSet &built_ins);
    bool remove_dead_outputs();

    // `result` may hold the input, and is untouched on failure.
    bool finish(std::vector<uint32_t> &result);

  private:
    bool flush();
    void settle_options();
    size_t size_in_bytes() const {
        return module_.size() * sizeof(uint32_t);
    }

    std::vector<uint32_t> module_;
    spv_optimizer_options_t settings_;
    const Listeners &listeners_;

    // What has been asked since the last flush. The options point to the rest.
    bool has_work_ = false;
    Unused unused_ = Unused::ignored;
    hone_options options_{};
    std::string spec_text_;
    hone_stage_inputs next_stage_{};
};

// The pass for one of spirv-opt's flags, whether or not hone takes that flag.
spvtools::Optimizer::PassToken pass_for_flag(const std::string &flag, bool preserves_interface);
// Tells the consumer if the flag is unknown, malformed or refused.
bool check_flag(const std::string &flag, const Listeners &listeners);

} // namespace stand_in

struct spvtools::Optimizer::PassToken::Impl {
    std::string name;
    std::function<bool(stand_in::Job &)> apply;
};

#endif
