// The archive's program. It is linked statically, and starts gmpbench with the loader and the libraries
// beside it, so that it needs nothing from the machine and not even a shell.
#include <sys/auxv.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <vector>

int main(int argc, char** argv) {
  namespace fs = std::filesystem;
  std::error_code error;
  fs::path self = fs::read_symlink("/proc/self/exe", error);
  if (error) self = fs::canonical(reinterpret_cast<const char*>(getauxval(AT_EXECFN)), error);  // no /proc
  const fs::path libraries = self.parent_path() / "lib";
  // The loader has the name that `ps` should show.
  const fs::path loader = libraries / "gmpbench";
  const fs::path program = libraries / "program";
  std::vector<const char*> words{loader.c_str(), "--inhibit-cache", "--library-path", libraries.c_str(),
                                 program.c_str()};
  if (argc > 0) words.insert(words.end(), argv + 1, argv + argc);
  words.push_back(nullptr);
  execv(loader.c_str(), const_cast<char**>(words.data()));
  std::fprintf(stderr,
               "gmpbench: cannot run %s: %s; keep the archive's folder whole, where programs may run\n",
               loader.c_str(), std::strerror(errno));
  return 1;
}
