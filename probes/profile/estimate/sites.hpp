// What the places of a stack tell: the runtime's roles, and the line to show the user.
#pragma once

#include <map>
#include <span>

#include "probes/go/functions.hpp"
#include "probes/profile/observed/stacks.hpp"
#include "results/model/stacks.hpp"

namespace profile {

using Frames = std::span<const std::uint32_t>;

// A line, or in brackets what stands for one.
struct Site {
  std::string name;              // "main.worker pool.go:41"
  const Place* place = nullptr;  // null if it is no line
  bool is_own = false;           // outside the standard library

  // For a sentence: without the import path before its package, or without the brackets.
  [[nodiscard]] std::string brief() const;
};

class Sites {
 public:
  explicit Sites(const std::vector<Place>& places);

  [[nodiscard]] const Place& place(std::uint32_t frame) const { return places_[frame]; }
  [[nodiscard]] const go::Function& known(std::uint32_t frame) const { return *facts_[frame].known; }
  [[nodiscard]] bool has(Frames frames, go::Role role) const;
  // The frames below the first that is not the runtime's, or of a package that waits on its caller's behalf.
  [[nodiscard]] Frames plumbing_of(Frames frames) const;

  // Why the goroutine stopped, or woke another. The outermost reason counts, so that a semaphore is named for
  // what it is part of. Empty if there is none.
  [[nodiscard]] std::string_view reason_of(Frames frames) const;

  // The innermost line outside the standard library. Failing that, the go statement if that is, or the
  // nearest line of a library. Each site exists once, so that they can be compared by address.
  const Site* site_of(Frames frames, Frames creator = {});
  // The same for a goroutine of which anything may have been found.
  const Site* site_of(const Goroutine& goroutine);
  // The outermost of the program's named functions below main.main, which says what a goroutine is for.
  const Site* job_of(Frames frames);
  // The line outside the site's function that called it, or null.
  const Site* caller_of(const Site* site, Frames frames);
  // The library's function below the site that waits, if the site does not wait by itself.
  [[nodiscard]] const Place* waiter_below(const Site* site, Frames frames) const;

  const Site* named(const std::string& name);
  const Site* not_placed();

  // Adds them, the innermost first, without those that only the compiler knows of.
  void append(std::vector<results::Frame>& to, Frames frames) const;

 private:
  struct Facts {
    const go::Function* known;
    bool is_line, is_standard, is_plumbing;
    results::Frame frame;
    const Site* site = nullptr;
  };

  [[nodiscard]] bool is_own(std::uint32_t frame) const {
    return facts_[frame].is_line && !facts_[frame].is_standard;
  }
  const Site* site_at(std::uint32_t frame);

  const std::vector<Place>& places_;
  std::vector<Facts> facts_;
  std::map<std::string, Site> sites_;
};

}  // namespace profile
