#include "cmd/output.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <map>

#include "cmd/files.hpp"
#include "cmd/status.hpp"
#include "results/model/text.hpp"
#include "results/views/page/assets.hpp"

namespace cmd {
namespace {

namespace fs = std::filesystem;

bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code ignored;
  if (fs::exists(a, ignored)) return fs::is_regular_file(a, ignored) && fs::equivalent(a, b, ignored);
  const fs::path resolved = fs::weakly_canonical(fs::absolute(a, ignored), ignored);
  return !resolved.empty() && resolved == fs::weakly_canonical(fs::absolute(b, ignored), ignored);
}

bool is_standard_output(const std::string& path) {
  struct stat file {};
  struct stat output {};
  if (path == "-" || path == "/dev/stdout") return true;
  return stat(path.c_str(), &file) == 0 && fstat(STDOUT_FILENO, &output) == 0 && !S_ISCHR(file.st_mode) &&
         file.st_dev == output.st_dev && file.st_ino == output.st_ino;
}

}  // namespace

void print(std::string_view text) {
  std::fflush(stdout);  // keeps the order of what went through stdio; main checks that stream
  write_all_bytes(STDOUT_FILENO, text, "standard output");
}

bool wants_colour() {
  const char* no_colour = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return isatty(STDOUT_FILENO) != 0 && (no_colour == nullptr || *no_colour == '\0') && terminal != nullptr &&
         std::string_view(terminal) != "dumb";
}

void Destinations::add_options(CLI::App& command) {
  command
      .add_option("--format", format_,
                  fmt::format("What standard output gets: {} (default table)", fmt::join(formats_, ", ")))
      ->type_name("FORMAT");
  command
      .add_option(
          "-o,--output", arguments_,
          "Also write this file, in the format of its extension (.csv, .json, .md, .html, .pb.gz) or the one "
          "named; repeatable")
      ->type_name("[FORMAT:]FILE")
      ->allow_extra_args(false);
  if (offers_functions_) {
    command.add_flag("--functions", by_function_, "Show the cost by function in place of the cost by phase");
  }
}

void Destinations::take_choices(const Destinations& other) {
  if (other.by_function_ && !offers_functions_) {
    throw std::invalid_argument(
        "--functions is for the results of 'gmpbench switch'; try --format html or pprof");
  }
  format_ = other.format_;
  arguments_ = other.arguments_;
  by_function_ = other.by_function_;
}

std::size_t Destinations::format_named(const std::string& name) const {
  const std::string lower = results::lower_case(name);
  const auto found = std::find(formats_.begin(), formats_.end(), lower == "md" ? "markdown" : lower);
  if (found != formats_.end()) return found - formats_.begin();
  throw std::invalid_argument(
      fmt::format("unknown format '{}'; choose from {}", name, fmt::join(formats_, ", ")));
}

Destinations::File Destinations::file_for(const std::string& argument) const {
  // A word and a colon name a format, and so a misspelt one is an error, not part of a file's name.
  const std::size_t colon = argument.find(':');
  const std::string prefix = results::lower_case(argument.substr(0, colon));
  if (colon != std::string::npos && colon > 0 &&
      std::all_of(prefix.begin(), prefix.end(), [](char c) { return c >= 'a' && c <= 'z'; })) {
    if (colon + 1 == argument.size()) throw std::invalid_argument("-o " + argument + " names no file");
    return {format_named(prefix), argument.substr(colon + 1)};
  }
  if (is_standard_output(argument)) return {0, argument};
  static const std::map<std::string, std::string> extensions = {
      {".csv", "csv"},   {".json", "json"}, {".md", "markdown"}, {".markdown", "markdown"},
      {".html", "html"}, {".htm", "html"},  {".pb.gz", "pprof"}, {".pprof", "pprof"}};
  const std::string name = results::lower_case(argument);
  const auto known =
      std::ranges::find_if(extensions, [&name](const auto& one) { return name.ends_with(one.first); });
  if (known != extensions.end()) return {format_named(known->second), argument};
  throw std::invalid_argument(fmt::format(
      "cannot tell a format from the name '{}'; end it in .csv, .json, .md, .html or .pb.gz, or write "
      "-o FORMAT:FILE with one of {}",
      argument, fmt::join(formats_, ", ")));
}

void Destinations::prepare(std::span<const std::string> inputs) {
  if (formats_[format_named(format_)] == "pprof" && isatty(STDOUT_FILENO) != 0) {
    throw std::invalid_argument(
        "the pprof format is binary, and standard output is a terminal; use -o FILE.pb.gz");
  }
  std::vector<std::string> paths;
  for (const std::string& argument : arguments_) {
    const std::string path = file_for(argument).path;
    const auto same = [&path](const std::string& other) { return same_file(path, other); };
    if (is_standard_output(path)) {
      throw std::invalid_argument("-o " + argument +
                                  " is standard output; choose what that gets with --format");
    }
    if (std::any_of(inputs.begin(), inputs.end(), same)) {
      throw std::invalid_argument(path + " is an input, and -o would replace it; choose another name");
    }
    if (std::any_of(paths.begin(), paths.end(), same)) {
      throw std::invalid_argument("-o names " + path + " twice; give each format its own file");
    }
    paths.push_back(path);
  }
  for (const std::string& path : paths) check_writable(path);
  const auto is_html = [this](const std::string& argument) {
    return formats_[file_for(argument).format] == "html";
  };
  if (results::assets::chart_library.empty() &&
      (formats_[format_named(format_)] == "html" || std::ranges::any_of(arguments_, is_html))) {
    note(
        "the page has no charts, because gmpbench was built without Chart.js; set GMPBENCH_CHART_JS and "
        "build again");
  }
  if ((fcntl(STDOUT_FILENO, F_GETFL) & O_ACCMODE) == O_RDONLY) {
    throw std::runtime_error("cannot write standard output: it is closed; send it to /dev/null instead");
  }
}

void Destinations::write_all(const Render& render) const {
  std::vector<std::string> failures;
  const auto attempt = [&failures](const auto& write) {
    try {
      write();
    } catch (const std::exception& error) {
      failures.emplace_back(error.what());
    }
  };
  // Files first: a pager may hold up standard output for good.
  for (const std::string& argument : arguments_) {
    attempt([&] {
      const File file = file_for(argument);
      write_file(file.path, render(file.format, {}));
    });
  }
  attempt([&] { print(render(format_named(format_), {wants_colour()})); });
  if (!failures.empty()) throw Exit(ExitCode::failed, fmt::format("{}", fmt::join(failures, "\n")));
}

}  // namespace cmd
