#include "probes/go/names.hpp"

#include <algorithm>

namespace go {
namespace {

// The first element of each import path in the standard library.
constexpr std::string_view kStandardLibrary[] = {
    "archive", "bufio",   "bytes",    "cmp",      "compress", "container", "context", "crypto",  "database",
    "debug",   "embed",   "encoding", "errors",   "expvar",   "flag",      "fmt",     "go",      "hash",
    "html",    "image",   "index",    "internal", "io",       "iter",      "log",     "maps",    "math",
    "mime",    "net",     "os",       "path",     "plugin",   "reflect",   "regexp",  "runtime", "simd",
    "slices",  "sort",    "strconv",  "strings",  "structs",  "sync",      "syscall", "testing", "text",
    "time",    "unicode", "unique",   "uuid",     "vendor",   "weak"};

constexpr std::string_view kPlumbing[] = {"runtime", "sync",    "sync/atomic", "syscall",
                                          "os",      "io",      "bufio",       "net",
                                          "time",    "context", "crypto/tls",  "net/textproto"};

}  // namespace

std::string_view package_of(std::string_view function) {
  const std::string_view name = function.substr(0, function.find_first_of("[("));
  const std::size_t slash = name.rfind('/');
  const std::size_t dot = name.find('.', slash == std::string_view::npos ? 0 : slash);
  // A few of the runtime's assembly routines have no package in their name.
  return dot == std::string_view::npos ? "runtime" : name.substr(0, dot);
}

bool is_standard(std::string_view function) {
  const std::string_view package = package_of(function);
  return std::ranges::count(kStandardLibrary, package.substr(0, package.find('/'))) != 0;
}

bool is_plumbing(std::string_view function) {
  const std::string_view package = package_of(function);
  return std::ranges::count(kPlumbing, package) != 0 || package.starts_with("internal/") ||
         package.starts_with("runtime/internal/");
}

bool is_dependency(std::string_view file) {
  return file.find("@v") != std::string_view::npos || file.find("/vendor/") != std::string_view::npos;
}

std::string_view enclosing_function(std::string_view function) {
  for (std::size_t at = function.find(".func"); at != std::string_view::npos;
       at = function.find(".func", at + 1)) {
    if (const std::string_view number = function.substr(at + 5, 1); number >= "0" && number <= "9")
      return function.substr(0, at);
  }
  return function;
}

std::string shown_name(std::string_view function, std::string_view file) {
  if (function.starts_with("_.") && file.substr(0, file.rfind('/')).ends_with("runtime"))
    return std::string("runtime").append(function.substr(1));
  const std::size_t open = function.find('[');
  const std::size_t close = function.rfind(']');
  if (open == std::string_view::npos || close == std::string_view::npos || close < open)
    return std::string(function);
  return std::string(function.substr(0, open)).append("[...]").append(function.substr(close + 1));
}

bool is_atomic(std::string_view function) {
  const std::string_view package = package_of(function);
  return package == "internal/runtime/atomic" || package == "runtime/internal/atomic" ||
         package == "sync/atomic";
}

}  // namespace go
