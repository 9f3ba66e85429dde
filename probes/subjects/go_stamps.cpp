#include "probes/subjects/go_stamps.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <regex>
#include <span>
#include <sstream>
#include <vector>

#include "probes/instruments/stamps/stamp_layout.hpp"
#include "probes/workloads/go/sources.hpp"

namespace probes {
namespace {

using Lines = std::vector<std::string>;

struct Dialect {
  std::string_view arch;
  const char* call_of_register;
  const char* jump_to_register;
  const char* stamps_registers;
};

constexpr std::array<Dialect, 2> kDialects{{
    {"amd64", R"(^\s*CALL\s+\w+\s*$)", R"(^\s*JMP\s+[A-Z0-9]{2,3}\s*$)", R"(\bR(8|9|10|11)\b)"},
    {"arm64", R"(^\s*(BL|CALL)\s+\(R\d+\))", R"(^\s*(B|JMP)\s+\(R\d+\))", R"(\bR(9|1[0-3])\b)"},
}};

// The stamps that Go code calls.
constexpr std::array<std::pair<std::string_view, int>, 5> kStampFunctions{{{"stampNone", SPAN_NONE},
                                                                           {"stampSchedule", SPAN_SCHEDULE},
                                                                           {"stampOutside", SPAN_OUTSIDE},
                                                                           {"stampTouch", SPAN_TOUCH},
                                                                           {"stampIdle", SPAN_IDLE}}};

// Comments are dropped, so that no pattern matches in one.
bool matches(const std::string& line, const std::regex& pattern) {
  constexpr std::size_t kLongestLine = 1000;  // std::regex recurses for each character
  return std::regex_search(line.substr(0, std::min(line.find("//"), kLongestLine)), pattern);
}

// One function of the source, in which lines are changed in place.
class Routine {
 public:
  // It begins at the line that starts with `head`, and ends before the next one that starts with `end`.
  Routine(Lines& lines, std::string_view name, std::string_view head, std::string_view end) : name_(name) {
    const auto first = std::ranges::find_if(lines, [&](const auto& line) { return line.starts_with(head); });
    if (first == lines.end()) throw UnknownRuntime(fmt::format("it has no {}", name));
    lines_ = {first,
              std::find_if(first + 1, lines.end(), [&](const auto& line) { return line.starts_with(end); })};
  }

  [[nodiscard]] std::string& head() const { return lines_.front(); }

  [[nodiscard]] bool has(const char* pattern) const { return !lines_with(pattern).empty(); }

  [[nodiscard]] std::string& only_line(const char* pattern, std::string_view what) const {
    const std::vector<std::string*> found = lines_with(pattern);
    if (found.size() != 1) throw UnknownRuntime(fmt::format("its {} does not have one {}", name_, what));
    return *found.front();
  }

  void require_unused(const char* registers) const {
    if (has(registers))
      throw UnknownRuntime(fmt::format("its {} uses a register that the stamps need", name_));
  }

 private:
  [[nodiscard]] std::vector<std::string*> lines_with(const char* text) const {
    const std::regex pattern(text);
    std::vector<std::string*> found;
    for (std::string& line : lines_) {
      if (matches(line, pattern)) found.push_back(&line);
    }
    return found;
  }

  std::string_view name_;
  std::span<std::string> lines_;
};

Lines lines_of(const std::string& source) {
  Lines lines;
  std::istringstream text(source);
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  return lines;
}

void put_before(std::string& line, std::string_view code) { line = fmt::format("\t{}\n{}", code, line); }
void put_after(std::string& line, std::string_view code) { line += fmt::format("\n\t{}", code); }

// Since Go 1.21 the assembler opens a frame in amd64's mcall, ahead of its first line. Those instructions are
// part of the phase, so they are written out, for the stamp to precede them.
void write_out_frame(const Routine& mcall) {
  if (!mcall.has(R"(\(BP\))") || mcall.has("^TEXT.*NOFRAME")) return;
  put_before(mcall.only_line(R"(^\s*RET\b)", "return"), "POPQ BP");
  std::string& head = mcall.only_line("^TEXT.*NOSPLIT", "header with NOSPLIT");
  head.insert(head.find("NOSPLIT"), "NOFRAME|");
  put_after(head, "PUSHQ BP; MOVQ SP, BP");
}

// The thread's number picks one of 1024 blocks of 512 bytes, as stamped.go lays them out.
std::string macros_for(std::string_view arch) {
  std::string text;
  for (const auto& [name, value] : {std::pair{"STAMP_THREADS", 1024},
                                    {"STAMP_THREAD_SHIFT", 9},
                                    {"STAMP_LAST", STAMP_LAST},
                                    {"STAMP_CURRENT", STAMP_CURRENT},
                                    {"STAMP_SPANS", STAMP_SPANS},
                                    {"SPAN_TICKS", SPAN_TICKS},
                                    {"SPAN_KEPT", SPAN_KEPT},
                                    {"SPAN_SEEN", SPAN_SEEN},
                                    {"SPAN_LIMIT", SPAN_LIMIT},
                                    {"SPAN_ADDED", SPAN_ADDED},
                                    {"SPAN_SIZE", SPAN_SIZE}}) {
    text += fmt::format("#define {} {}\n", name, value);
  }
  const std::string file = fmt::format("stamp_{}.inc", arch);
  const auto sources = workloads::go_sources();
  return text.append(std::ranges::find(sources, file, &workloads::SourceFile::name)->text);
}

}  // namespace

std::string stamped_assembly(const std::string& source, std::string_view arch, bool known_answer) {
  const Dialect& dialect = *std::ranges::find(kDialects, arch, &Dialect::arch);
  Lines lines = lines_of(source);
  const Routine mcall(lines, "mcall", "TEXT runtime·mcall<ABIInternal>(SB)", "TEXT");
  const Routine morestack(lines, "morestack", "TEXT runtime·morestack(SB)", "TEXT");
  const Routine gogo(lines, "gogo", "TEXT runtime·gogo(SB)", "TEXT");
  const Routine rest_of_gogo(lines, "gogo<>", "TEXT gogo<>(SB)", "TEXT");
  for (const Routine& routine : {mcall, morestack, gogo, rest_of_gogo}) {
    routine.require_unused(dialect.stamps_registers);
  }

  const auto begin = [&](int span) {
    return fmt::format(fmt::runtime(known_answer ? "STAMP({0}); ADD_CYCLES({0})" : "STAMP({0})"), span);
  };
  put_before(mcall.only_line(dialect.call_of_register, "call through a register"), begin(SPAN_SCHEDULE));
  put_before(morestack.only_line(R"(^\s*(CALL|BL)\s+runtime·newstack\b)", "call of newstack"),
             begin(SPAN_SCHEDULE));
  put_before(rest_of_gogo.only_line(dialect.jump_to_register, "jump through a register"),
             begin(SPAN_OUTSIDE));
  write_out_frame(mcall);
  const auto put_first = [](const Routine& routine, const std::string& code) {
    std::string& head = routine.head();
    head.insert(std::min(head.find('\n'), head.size()), "\n\t" + code);
  };
  put_first(mcall, begin(SPAN_G_TO_G0));
  put_first(morestack, begin(SPAN_G_TO_G0));
  // The cost of a stamp is measured in every switch, so it drifts with the figures that it is taken from.
  put_first(gogo, fmt::format("STAMP({}); {}", SPAN_EMPTY, begin(SPAN_G0_TO_G)));

  for (const auto& [name, span] : kStampFunctions) {
    lines.push_back(
        fmt::format("TEXT runtime·{}(SB), NOSPLIT|NOFRAME, $0-0\n\tSTAMP({})\n\tRET", name, span));
  }
  lines.push_back(fmt::format(
      "TEXT runtime·stampZeroCheck(SB), NOSPLIT|NOFRAME, $0-0\n\tSTAMP({})\n\t{}\n\tSTAMP({})\n\tRET",
      SPAN_TOUCH, fmt::join(Lines(ZERO_CHECK_CYCLES, "ONE_CYCLE"), "; "), SPAN_NONE));
  return fmt::format("{}{}\n", macros_for(arch), fmt::join(lines, "\n"));
}

std::string stamped_scheduler(const std::string& source) {
  Lines lines = lines_of(source);
  const auto stamp_sleep = [&](std::string_view function, const char* pattern, std::string_view what) {
    std::string& line =
        Routine(lines, function, fmt::format("func {}(", function), "}").only_line(pattern, what);
    put_before(line, "stampIdle()");
    put_after(line, "stampSchedule()");
  };
  stamp_sleep("mPark", R"(^\s*notesleep\(.*\)\s*$)", "call of notesleep");
  stamp_sleep("findRunnable", R"(= netpoll\(delay\)\s*$)", "call of netpoll that blocks");
  stamp_sleep("runqgrab", R"(^\s*usleep\(.*\)\s*$)", "call of usleep");
  const auto declare = [&](std::string_view name) {
    lines.push_back(fmt::format("\n//go:linkname {0}\nfunc {0}()", name));
  };
  for (const auto& [name, span] : kStampFunctions) declare(name);
  declare("stampZeroCheck");
  return fmt::format("{}\n", fmt::join(lines, "\n"));
}

}  // namespace probes
