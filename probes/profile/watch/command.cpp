#include "probes/profile/watch/command.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <system_error>

namespace profile {
namespace {

constexpr std::size_t kMostKeptBytes = 1 << 20;

}  // namespace

Command::Command(const std::string& program, std::vector<std::string> arguments, const Options& options,
                 const OwnSettings& settings) {
  std::vector<char*> argv(arguments.size() + 1);
  std::transform(arguments.begin(), arguments.end(), argv.begin(),
                 [](std::string& word) { return word.data(); });
  if (options.keeps_output) {
    output_ = Descriptor(memfd_create("output", MFD_CLOEXEC));
    fcntl(output_.number(), F_SETFL, O_APPEND);
  }
  std::array<int, 2> ends{-1, -1};  // for the cause, if exec fails
  if ((output_ || !options.keeps_output) && pipe2(ends.data(), O_CLOEXEC) == 0) id_ = fork();
  const int cause = errno;
  const Descriptor report(ends[0]);
  if (id_ == 0) {
    settings.restore();
    dup2(output_ ? output_.number() : STDERR_FILENO, STDOUT_FILENO);
    if (options.apart) {
      setpgid(0, 0);
      dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    }
    for (const std::string& variable : options.environment) putenv(const_cast<char*>(variable.c_str()));
    execvp(program.c_str(), argv.data());
    const int error = errno;
    _exit(write(ends[1], &error, sizeof error) > 0 ? 127 : 126);
  }
  close(ends[1]);
  if (id_ < 0)
    throw std::system_error(cause, std::generic_category(),
                            "cannot start " + program + " (check ulimit -u and -n)");
  if (int error = 0; read(report.number(), &error, sizeof error) > 0)
    throw std::invalid_argument(fmt::format("cannot run {}: {}", program, std::strerror(error)));
}

void Command::note_end(const siginfo_t& event) {
  if (event.si_pid == id_) end_ = event;
}

std::string Command::failure() const {
  if (!end_ || (end_->si_code == CLD_EXITED && end_->si_status == 0)) return {};
  if (end_->si_code == CLD_EXITED) return fmt::format("exited with status {}", end_->si_status);
  return fmt::format("was ended by signal {} ({})", end_->si_status, strsignal(end_->si_status));
}

const std::string& Command::relay_output() {
  if (!output_) return kept_;
  std::array<char, 1 << 14> block;  // NOLINT(cppcoreguidelines-pro-type-member-init): read fills it
  const off_t end = lseek(output_.number(), 0, SEEK_END);
  if (end == relayed_) return kept_;
  for (ssize_t size = 0;
       relayed_ < end && (size = pread(output_.number(), block.data(), block.size(), relayed_)) > 0;
       relayed_ += size) {
    std::fwrite(block.data(), 1, size, stderr);
    kept_.append(block.data(), size);
    if (kept_.size() > 2 * kMostKeptBytes) kept_.erase(0, kMostKeptBytes);
  }
  fallocate(output_.number(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, relayed_);
  return kept_;
}

}  // namespace profile
