// Notes and the progress line, on standard error.
#pragma once

#include <string>
#include <string_view>

namespace cmd {

void note(std::string_view text);

// One line that rewrites itself, on a terminal only. It is wiped when the object ends.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { show(""); }

  void show(std::string_view text) const;

 private:
  std::size_t columns_ = 0;  // 0 where nothing is to be shown
};

}  // namespace cmd
