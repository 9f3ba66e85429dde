#include <charconv>
#include <string>
#include <utility>

#include "probes/instruments/stepper/decode.hpp"
#include "probes/instruments/stepper/stepper.hpp"
#include "probes/instruments/stepper/tracee.hpp"

namespace instruments {
namespace {

class QemuLogStepper : public Stepper {
 public:
  QemuLogStepper(std::function<std::optional<std::string_view>()> next_line, const Program& program,
                 std::string_view arch, std::uint64_t start)
      : next_line_(std::move(next_line)),
        program_(program),
        decode_(arch == "arm64" ? arm64::decode : amd64::decode),
        start_(start) {}

  // A line reads: Trace THREAD: HOST_ADDRESS [BASE/PC/FLAGS/FLAGS] SYMBOL
  void advance(std::vector<Executed>& executed) override {
    const std::optional<std::string_view> line = next_line_();
    if (!line) {
      throw std::runtime_error("an emulated worker ended while it was being stepped: " + last_message_);
    }
    const std::size_t slash = line->find('/');
    if (!line->starts_with("Trace ") || slash == std::string_view::npos) {
      last_message_ = *line;
      return;
    }
    std::uint64_t pc = 0;
    std::from_chars(line->data() + slash + 1, line->data() + line->size(), pc, 16);
    const std::string_view thread = line->substr(0, line->find(':'));
    if (thread_.empty() && pc == start_) {
      thread_ = thread;
    }
    // A block is logged again when it is repeated, or was put off for a signal.
    if (thread != thread_ || pc == std::exchange(last_pc_, pc)) {
      return;
    }
    const Code code = program_.code_at(pc);
    // The emulator's own way back from a signal handler stands in for the vDSO's, and is a few instructions
    // long.
    constexpr int kLongestTrampoline = 4;
    outside_program_ = code.empty() ? outside_program_ + 1 : 0;
    if (outside_program_ > kLongestTrampoline) {
      throw CannotStep("under emulation, only a statically linked worker can be stepped");
    }
    if (code.empty()) {
      return;
    }
    executed.push_back(decode_(code, pc));
  }

 private:
  std::function<std::optional<std::string_view>()> next_line_;
  const Program& program_;
  Executed (*decode_)(Code, std::uint64_t);
  std::uint64_t start_;
  std::string thread_;
  std::uint64_t last_pc_ = 0;
  int outside_program_ = 0;  // instructions in a row
  std::string last_message_;
};

}  // namespace

std::unique_ptr<Stepper> qemu_log_stepper(std::function<std::optional<std::string_view>()> next_line,
                                          const Program& program, std::string_view arch,
                                          std::uint64_t start) {
  return std::make_unique<QemuLogStepper>(std::move(next_line), program, arch, start);
}

}  // namespace instruments
