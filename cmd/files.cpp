#include "cmd/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <random>
#include <stdexcept>
#include <utility>

namespace cmd {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void cannot_write(const std::string& name, std::string_view cause = std::strerror(errno)) {
  throw std::runtime_error(fmt::format("cannot write {}: {}", name, cause));
}

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }
  [[nodiscard]] int number() const { return number_; }

 private:
  int number_;
};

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

}  // namespace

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
    } else if (errno == EAGAIN) {  // inherited in non-blocking mode
      pollfd room{descriptor, POLLOUT, 0};
      poll(&room, 1, -1);
    } else if (errno != EINTR) {
      cannot_write(name);
    }
  }
}

}  // namespace cmd
