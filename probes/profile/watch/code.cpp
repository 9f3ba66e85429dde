#include "probes/profile/watch/code.hpp"

#include <algorithm>

#include "probes/go/names.hpp"

namespace profile {
namespace {

constexpr std::size_t kMostInstructionsKept = 50'000;
// Each new instruction maps a few parts of the file, and the kernel maps 64 KiB around each.
constexpr std::size_t kReadsBetweenReleases = 64;
constexpr Address kLongestCall = 8;

}  // namespace

std::uint32_t Places::number_of(const Place& place) {
  const std::size_t hash = std::hash<std::string>()(place.function) + place.line;
  for (auto [entry, end] = by_hash_.equal_range(hash); entry != end; ++entry) {
    if (list_[entry->second] == place) return entry->second;
  }
  list_.push_back(place);
  known_.push_back(&go::function_named(place.function));
  return by_hash_.emplace(hash, list_.size() - 1)->second;
}

Code::Code(Module runtime, Places& places, std::function<std::vector<Module>()> find_plugins)
    : modules_{std::move(runtime)}, places_(places), find_plugins_(std::move(find_plugins)) {}

const Module* Code::module_at(Address pc) {
  const auto holds = [pc](const Module& module) {
    return pc - module.shift >= module.binary->functions.start() &&
           pc - module.shift < module.binary->functions.end();
  };
  if (find_plugins_ && std::ranges::none_of(modules_, holds)) {
    for (Module& plugin : find_plugins_()) {
      if (std::ranges::count(modules_, plugin.binary, &Module::binary) == 0)
        modules_.push_back(std::move(plugin));
    }
  }
  const auto found = std::ranges::find_if(modules_, holds);
  return found == modules_.end() ? nullptr : &*found;
}

const Code::Instruction* Code::at(Address pc) {
  if (const auto known = instructions_.find(pc); known != instructions_.end()) return &known->second;
  const Module* const module = module_at(pc);
  if (module == nullptr) return nullptr;
  const FunctionTable& table = module->binary->functions;
  const Address linked = pc - module->shift;
  const std::optional<Function> function = table.function_at(linked);
  if (!function) return nullptr;
  Instruction instruction{{},
                          function->entry + module->shift,
                          table.frame_size(*function, linked),
                          go::moves_stack(function->name)};
  const std::vector<Frame> frames = table.frames_at(linked);
  for (const Frame& frame : frames) {
    instruction.places.push_back(places_.number_of(
        {go::shown_name(frame.function, frame.file), std::string(frame.file),
         static_cast<std::uint32_t>(frame.line), static_cast<std::uint32_t>(frame.start_line),
         &frame != &frames.back(), frame.generated}));
  }
  if (++read_since_release_ % kReadsBetweenReleases == 0) module->binary->image.file().release();
  return &instructions_.emplace(pc, std::move(instruction)).first->second;
}

Address Code::callee_before(Address return_address) {
  if (const auto known = callees_.find(return_address); known != callees_.end()) return known->second;
  const Module* const module = module_at(return_address - 1);
  if (module == nullptr) return 0;
  const std::string_view code = module->binary->image.from(return_address - module->shift - kLongestCall);
  return callees_[return_address] =
             module->binary->architecture.callee_before(code.substr(0, kLongestCall), return_address);
}

// Assembly calls Go through a wrapper of the same name, which may jump to it and leave no frame.
bool Code::may_have_called(Address return_address, const Instruction& instruction) {
  const Address callee = callee_before(return_address);
  if (callee == 0 || callee == instruction.entry) return true;
  const Instruction* const start = at(callee);
  return start != nullptr &&
         places_[start->places.back()].function == places_[instruction.places.back()].function;
}

const Mark* Code::mark_at(Address return_address) const {
  const auto found = binary().marks.find(return_address - shift());
  return found == binary().marks.end() ? nullptr : &found->second;
}

void Code::release() {
  if (instructions_.size() < kMostInstructionsKept) return;
  instructions_.clear();
  callees_.clear();
}

}  // namespace profile
