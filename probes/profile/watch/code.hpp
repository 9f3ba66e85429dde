// The Go code in one process, by the addresses at which it runs.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <unordered_map>

#include "probes/go/functions.hpp"
#include "probes/profile/binary/go_binary.hpp"
#include "probes/profile/observed/stacks.hpp"

namespace profile {

// Gives each place of one program its number, for all of that program's processes.
class Places {
 public:
  explicit Places(std::vector<Place>& list) : list_(list) {}

  std::uint32_t number_of(const Place& place);
  std::uint32_t named(std::string_view function) { return number_of({std::string(function)}); }

  [[nodiscard]] const Place& operator[](std::uint32_t number) const { return list_[number]; }
  [[nodiscard]] const go::Function& known(std::uint32_t number) const { return *known_[number]; }

 private:
  std::vector<Place>& list_;
  std::vector<const go::Function*> known_;
  std::unordered_multimap<std::size_t, std::uint32_t> by_hash_;
};

struct Module {
  std::shared_ptr<const GoBinary> binary;
  Address shift = 0;  // from the addresses that it was linked for
};

class Code {
 public:
  struct Instruction {
    Stack places;
    Address entry = 0;  // of its function
    std::optional<std::int64_t> frame_size;
    bool moves_stack = false;
  };

  // `find_plugins` is asked when an address lies in no module.
  Code(Module runtime, Places& places, std::function<std::vector<Module>()> find_plugins = {});

  // The module that has the runtime.
  [[nodiscard]] const GoBinary& binary() const { return *modules_.front().binary; }
  [[nodiscard]] Address shift() const { return modules_.front().shift; }
  [[nodiscard]] Places& places() const { return places_; }

  // Null outside Go's code. Valid until the next call of release().
  const Instruction* at(Address pc);
  // The entry of the function whose call returns here; 0 if the call is not direct.
  Address callee_before(Address return_address);
  // Whether the call that returns there can have been of the function that has this instruction.
  bool may_have_called(Address return_address, const Instruction& instruction);
  [[nodiscard]] const Mark* mark_at(Address return_address) const;

  // Gives back the memory that can be filled again.
  void release();

 private:
  const Module* module_at(Address pc);

  std::vector<Module> modules_;
  Places& places_;
  std::function<std::vector<Module>()> find_plugins_;
  std::unordered_map<Address, Instruction> instructions_;
  std::unordered_map<Address, Address> callees_;
  std::size_t read_since_release_ = 0;
};

}  // namespace profile
