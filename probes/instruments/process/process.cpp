#include "probes/instruments/process/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <sstream>
#include <system_error>

#include "probes/instruments/process/interrupt.hpp"

namespace probes {
namespace {

constexpr std::chrono::milliseconds kPollSlice{200};
constexpr std::size_t kLongestComplaint = 2000;

// Runs in the child. The parent has one thread, so library calls are safe here.
[[noreturn]] void become(const Command& command, pid_t parent, int out, int err) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) {
    _exit(1);
  }
  // In a group of its own, the child gets no signals from the terminal, and its children can be ended with
  // it.
  setpgid(0, 0);
  dup2(out, STDOUT_FILENO);
  dup2(err, STDERR_FILENO);
  for (int signal = 1; signal < NSIG; ++signal) {
    std::signal(signal, SIG_DFL);
  }
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  // Intervals are taken across address layouts, which a debugger or setarch -R would have made all alike.
  personality(personality(0xffffffff) & ~ADDR_NO_RANDOMIZE);
  for (const auto& [name, value] : command.environment) {
    value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
  }
  std::vector<std::string> words = command.argv;
  std::vector<char*> argv(words.size() + 1);
  std::transform(words.begin(), words.end(), argv.begin(), [](std::string& word) { return word.data(); });
  if (command.directory.empty() || chdir(command.directory.c_str()) == 0) {
    execv(argv[0], argv.data());
  }
  dprintf(STDERR_FILENO, "cannot run %s: %s\n", argv[0], std::strerror(errno));
  _exit(127);
}

// A traced thread is reaped on its own, and its process only after it. Both are in the child's group.
int reap(pid_t id) {
  int status = 0;
  while (true) {
    const pid_t changed = waitpid(-id, &status, __WALL);
    if ((changed == id && !WIFSTOPPED(status)) || (changed < 0 && errno != EINTR)) {
      return status;
    }
  }
}

// As the built-in runtime, Go's runtime, and the libraries of C++ and Go put it.
bool tells_of_process_limit(std::string_view complaint) {
  return std::ranges::any_of(
      std::array{"cannot start a thread", "failed to create new OS thread",
                 "esource temporarily unavailable"},
      [&](std::string_view words) { return complaint.find(words) != std::string_view::npos; });
}

std::string process_limit_advice() {
  const auto limit_on = [](decltype(RLIMIT_AS) resource) {
    rlimit limit{};
    getrlimit(resource, &limit);
    return limit.rlim_cur;
  };
  const rlim_t processes = limit_on(RLIMIT_NPROC);
  // A thread whose stack does not fit is refused with the same error.
  return fmt::format(
      "the limit on processes and threads is reached{}; raise ulimit -u (now {}) or the "
      "container's pids limit",
      limit_on(RLIMIT_AS) == RLIM_INFINITY ? "" : ", or that on memory (ulimit -v)",
      processes == RLIM_INFINITY ? "unlimited" : std::to_string(processes));
}

}  // namespace

Process::Process(const Command& command, std::chrono::seconds patience)
    : name_(command.name), patience_(patience) {
  throw_if_interrupted();
  std::signal(SIGCHLD, SIG_DFL);  // ignoring it, which is inherited, would discard the exit status
  std::array<int, 2> out_ends{-1, -1};
  std::array<int, 2> err_ends{-1, -1};
  const pid_t parent = getpid();
  if (pipe2(out_ends.data(), O_CLOEXEC) == 0 && pipe2(err_ends.data(), O_CLOEXEC) == 0) {
    id_ = fork();
  }
  if (id_ == 0) {
    become(command, parent, out_ends[1], err_ends[1]);
  }
  const int error = errno;
  close(out_ends[1]);
  close(err_ends[1]);
  if (id_ < 0) {
    close(out_ends[0]);
    close(err_ends[0]);
    if (error == EAGAIN) {
      throw std::runtime_error(fmt::format("cannot start {}: {}", name_, process_limit_advice()));
    }
    throw std::system_error(error, std::generic_category(),
                            fmt::format("cannot start {} (check ulimit -n and -v)", name_));
  }
  setpgid(id_, id_);  // as the child does, so that the group exists whichever runs first
  pipes_[out].descriptor = out_ends[0];
  pipes_[err].descriptor = err_ends[0];
}

Process::~Process() {
  if (id_ > 0) {
    kill(id_, SIGKILL);
    kill(-id_, SIGKILL);
    reap(id_);
  }
  for (const Pipe& pipe : pipes_) {
    close(pipe.descriptor);
  }
}

void Process::receive() {
  throw_if_interrupted();
  if (waited_ > patience_) {
    throw std::runtime_error(
        fmt::format("{} did not finish within {} s and was ended; try a smaller size or a less busy machine",
                    name_, patience_.count()));
  }
  std::array<pollfd, 2> polled{{{pipes_[out].descriptor, POLLIN, 0}, {pipes_[err].descriptor, POLLIN, 0}}};
  const auto start = std::chrono::steady_clock::now();
  poll(polled.data(), polled.size(), kPollSlice.count());
  // Time that this process spent suspended is not the child's fault.
  waited_ += std::min<std::chrono::nanoseconds>(std::chrono::steady_clock::now() - start, kPollSlice);
  for (const Stream stream : {out, err}) {
    if (polled[stream].revents == 0) {
      continue;
    }
    Pipe& pipe = pipes_[stream];
    pipe.text.erase(0, pipe.consumed);
    pipe.consumed = 0;
    std::array<char, 65536> chunk;  // NOLINT(cppcoreguidelines-pro-type-member-init): read fills it
    const ssize_t size = read(pipe.descriptor, chunk.data(), chunk.size());
    if (size > 0) {
      pipe.text.append(chunk.data(), size);
    } else if (size == 0 || errno != EINTR) {
      close(pipe.descriptor);
      pipe.descriptor = -1;
    }
  }
}

std::optional<std::string_view> Process::read_line(Stream stream) {
  Pipe& pipe = pipes_[stream];
  while (true) {
    if (const std::size_t end = pipe.text.find('\n', pipe.consumed); end != std::string::npos) {
      const std::string_view line(pipe.text.data() + pipe.consumed, end - pipe.consumed);
      pipe.consumed = end + 1;
      return line;
    }
    if (pipe.descriptor < 0) {
      return std::nullopt;
    }
    receive();
  }
}

std::string Process::finish() {
  while (pipes_[out].descriptor >= 0 || pipes_[err].descriptor >= 0) {
    receive();
  }
  const int status = reap(id_);
  id_ = -1;
  if (WIFEXITED(status) && WEXITSTATUS(status) == 0) {
    return pipes_[out].text.substr(pipes_[out].consumed);
  }
  std::string complaint = pipes_[err].text.substr(pipes_[err].consumed, kLongestComplaint);
  complaint.erase(complaint.find_last_not_of('\n') + 1);
  if (tells_of_process_limit(complaint)) {
    throw std::runtime_error(
        fmt::format("{} could not start a thread or process: {}", name_, process_limit_advice()));
  }
  std::string ending = "failed";
  if (WIFSIGNALED(status)) {
    ending = WTERMSIG(status) == SIGKILL ? "was killed, perhaps for lack of memory or CPU time"
                                         : fmt::format("crashed ({})", strsignal(WTERMSIG(status)));
  }
  throw std::runtime_error(fmt::format("{} {}{}{}", name_, ending, complaint.empty() ? "" : ": ", complaint));
}

std::optional<std::filesystem::path> find_program(const std::string& name) {
  const char* path = std::getenv("PATH");
  std::istringstream folders(name.find('/') != std::string::npos ? "." : path != nullptr ? path : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    const std::filesystem::path candidate = std::filesystem::path(folder) / name;
    if (access(candidate.c_str(), X_OK) == 0 && std::filesystem::is_regular_file(candidate)) {
      return std::filesystem::absolute(candidate);
    }
  }
  return std::nullopt;
}

}  // namespace probes
