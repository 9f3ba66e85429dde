#include "cmd/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <random>
#include <stdexcept>
#include <utility>

#include "probes/instruments/process/descriptor.hpp"
#include "results/formats/profile_formats.hpp"
#include "results/formats/reader.hpp"
#include "results/model/measurement.hpp"
#include "results/model/profile_pool.hpp"
#include "results/model/text.hpp"

namespace cmd {
namespace {

namespace fs = std::filesystem;
using probes::Descriptor;

[[noreturn]] void cannot_write(const std::string& name, std::string_view cause = std::strerror(errno)) {
  throw std::runtime_error(fmt::format("cannot write {}: {}", name, cause));
}

// What stands at a path now. It must be writable if it exists.
fs::file_status writable_status(const std::string& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (status.type() == fs::file_type::not_found) return status;
  if (error) cannot_write(path, error.message());
  if (fs::is_directory(status)) cannot_write(path, "it is a folder");
  if (access(path.c_str(), W_OK) != 0) cannot_write(path);
  return status;
}

// Unlike fs::canonical, this also follows a link to a file that does not exist yet.
fs::path behind_links(fs::path path) {
  std::error_code ignored;
  while (fs::is_symlink(path, ignored)) path = path.parent_path() / fs::read_symlink(path);
  return path;
}

// A new file beside the target, removed unless it takes the target's place.
class Draft {
 public:
  explicit Draft(const std::string& name)
      : name_(name),
        target_(behind_links(name)),
        path_(target_.parent_path() / fmt::format(".gmpbench-{:08x}", std::random_device()())),
        file_(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) {
    if (file_.number() >= 0) return;
    const int cause = errno;
    cannot_write(name, cause == ENOENT
                           ? "its folder does not exist"
                           : fmt::format("no file can be made in its folder: {}", std::strerror(cause)));
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    if (!keep_) unlink(path_.c_str());
  }

  void replace_target(std::string_view text) {
    // Best effort: some file systems have no owners or modes, and only root can give a file away.
    if (struct stat old{}; stat(target_.c_str(), &old) == 0) {
      [[maybe_unused]] const int ignored = fchown(file_.number(), old.st_uid, old.st_gid);
      fchmod(file_.number(), old.st_mode & 0777);
    }
    write_all_bytes(file_.number(), text, name_);
    if (fsync(file_.number()) != 0 && errno != EINVAL) cannot_write(name_);
    keep_ = true;
    if (rename(path_.c_str(), target_.c_str()) != 0) {
      cannot_write(name_, fmt::format("{}; the results are in {}", std::strerror(errno), path_.string()));
    }
  }

 private:
  std::string name_;
  fs::path target_;
  fs::path path_;
  Descriptor file_;
  bool keep_ = false;
};

bool is_stream(fs::file_status status) { return fs::exists(status) && !fs::is_regular_file(status); }

// After a read or write failed. A descriptor can be inherited in non-blocking mode.
bool try_again(int descriptor, short event) {
  if (errno != EAGAIN) return errno == EINTR;
  pollfd ready{descriptor, event, 0};
  poll(&ready, 1, -1);
  return true;
}

std::string read_all_bytes(int descriptor) {
  const auto refuse = [](std::string_view cause) {
    return std::invalid_argument(fmt::format("cannot be read: {}", cause));
  };
  struct stat file {};
  if (descriptor < 0 || fstat(descriptor, &file) != 0) throw refuse(std::strerror(errno));
  if (S_ISDIR(file.st_mode)) throw refuse("it is a folder; name the files in it, as in FOLDER/*.json");
  if (isatty(descriptor) != 0) throw refuse("it is a terminal");
  const auto check_size = [&](std::size_t size) {
    if (size <= results::most_file_bytes) return;
    throw refuse("it is larger than the limit of " + results::bytes_text(results::most_file_bytes));
  };
  check_size(file.st_size);
  std::string text;
  text.reserve(file.st_size);
  for (char block[1 << 16];;) {
    const ssize_t got = read(descriptor, block, sizeof block);
    if (got == 0) return text;
    if (got > 0) {
      check_size(text.size() + got);
      text.append(block, got);
    } else if (!try_again(descriptor, POLLIN)) {
      throw refuse(std::strerror(errno));
    }
  }
}

template <typename Parse>
auto read_file(const std::string& path, Parse parse) {
  try {
    const Descriptor file(path == "-" ? dup(STDIN_FILENO)
                                      : open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY));
    return parse(read_all_bytes(file.number()));
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(fmt::format("{} {}", path == "-" ? "standard input" : path, error.what()));
  }
}

}  // namespace

Stored read_stored(std::span<const std::string> paths) {
  std::vector<results::Run> runs;
  std::vector<results::Profile> profiles;
  for (const std::string& path : paths) {
    read_file(path, [&](const std::string& text) {
      if (results::is_profile(text)) {
        std::ranges::move(results::read_profiles(text), std::back_inserter(profiles));
      } else {
        std::ranges::move(results::read_runs(text), std::back_inserter(runs));
      }
    });
  }
  if (profiles.empty()) return results::without_copies(std::move(runs));
  if (runs.empty()) return results::without_copies(std::move(profiles));
  throw std::invalid_argument(mixed_kinds);
}

std::string read_text(const std::string& path) {
  return read_file(path, [](std::string text) { return text; });
}

void check_writable(const std::string& path) {
  if (!is_stream(writable_status(path))) const Draft trial(path);
}

void write_file(const std::string& path, std::string_view text) {
  if (!is_stream(writable_status(path))) return Draft(path).replace_target(text);
  const Descriptor stream(open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY));
  if (stream.number() < 0) cannot_write(path);
  write_all_bytes(stream.number(), text, path);
}

void write_all_bytes(int descriptor, std::string_view text, const std::string& name) {
  while (!text.empty()) {
    const ssize_t written = write(descriptor, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(written);
    } else if (!try_again(descriptor, POLLOUT)) {
      cannot_write(name);
    }
  }
}

}  // namespace cmd
