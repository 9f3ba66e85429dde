// The subcommands. Each adds itself to the parser, and does its work in the parser's callback.
#pragma once

#include <stdexcept>
#include <string>

namespace CLI {
class App;
}

namespace cmd {

enum class ExitCode { done = 0, failed = 1, usage = 2, regression = 3, undecided = 4, interrupted = 130 };

// Ends the program with a message and a code. std::invalid_argument means `usage`, and any other exception
// `failed`.
class Exit : public std::runtime_error {
 public:
  Exit(ExitCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  [[nodiscard]] ExitCode code() const { return code_; }

 private:
  ExitCode code_;
};

void add_switch(CLI::App& app);
void add_profile(CLI::App& app);
void add_report(CLI::App& app);
void add_compare(CLI::App& app);
void add_trace(CLI::App& app);
void add_doctor(CLI::App& app);
void add_list(CLI::App& app);
void add_bench(CLI::App& app);

}  // namespace cmd
