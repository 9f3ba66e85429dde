// Where results go: standard output in the format of --format, and a file for each -o.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cmd/commands.hpp"
#include "results/writers.hpp"

namespace cmd {

// Writes all of `text` to standard output, or throws.
void print(std::string_view text);

// Whether standard output is a terminal that wants colour.
bool wants_colour();

// The part of an output that does not depend on what is written.
class Destinations {
 public:
  void add_options(CLI::App& command);

  // Throws now if a destination cannot be written or is one of `inputs`. Changes no file.
  void prepare(std::span<const std::string> inputs = {});

  // Takes over what the user asked of another output.
  void take_choices(const Destinations& other);

 protected:
  using Render = std::function<std::string(std::size_t format, results::Style)>;

  void add_format(std::string_view name, bool has_functions) {
    formats_.emplace_back(name);
    offers_functions_ |= has_functions;
  }
  [[nodiscard]] bool by_function() const { return by_function_; }
  void write_all(const Render& render) const;

 private:
  struct File {
    std::size_t format;
    std::string path;
  };

  [[nodiscard]] std::size_t format_named(const std::string& name) const;
  [[nodiscard]] File file_for(const std::string& argument) const;

  std::vector<std::string> formats_;
  std::string format_ = "table";
  std::vector<std::string> arguments_;
  bool offers_functions_ = false;
  bool by_function_ = false;
};

template <typename Input, const auto& formats>
class OutputOf : public Destinations {
 public:
  OutputOf() {
    for (const auto& format : formats) add_format(format.name, format.write_functions != nullptr);
  }

  // Tries every destination before it throws for those that failed.
  void write(Input input) const {
    write_all([&](std::size_t format, results::Style style) {
      const auto& chosen = formats[format];
      return (by_function() && chosen.write_functions != nullptr ? chosen.write_functions : chosen.write)(
          input, style);
    });
  }
};

using Output = OutputOf<results::Runs, results::run_formats>;

}  // namespace cmd
