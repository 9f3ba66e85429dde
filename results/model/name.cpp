#include "results/model/name.hpp"

#include <deque>
#include <mutex>
#include <unordered_map>

namespace results {
namespace {

struct Names {
  std::mutex lock;
  std::deque<std::string> texts{""};  // a deque never moves what it holds
  std::unordered_map<std::string_view, std::uint32_t> ids{{"", 0}};
};

Names& names() {
  static Names all;
  return all;
}

}  // namespace

Name::Name(std::string_view text) {
  Names& all = names();
  const std::lock_guard held(all.lock);
  const auto known = all.ids.find(text);
  id_ = known != all.ids.end() ? known->second : all.texts.size();
  if (known == all.ids.end()) all.ids.emplace(all.texts.emplace_back(text), id_);
}

const std::string& Name::str() const {
  const std::lock_guard held(names().lock);
  return names().texts[id_];
}

}  // namespace results
