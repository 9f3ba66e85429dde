#include "cmd/status.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "results/model/text.hpp"

namespace cmd {

void note(std::string_view text) { std::fputs(("note: " + results::printable(text) + '\n').c_str(), stderr); }

Progress::Progress() {
  const char* terminal = std::getenv("TERM");
  winsize size{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 &&
      (terminal == nullptr || std::string_view(terminal) != "dumb")) {
    columns_ = size.ws_col > 1 ? size.ws_col : 80;
  }
}

void Progress::show(std::string_view text) const {
  if (columns_ != 0) {
    std::fputs(('\r' + results::shortened(results::printable(text), columns_ - 1) + "\x1b[K").c_str(),
               stderr);
  }
}

}  // namespace cmd
