#pragma once

#include "results/writers.hpp"
#include "tests/cmd/program.hpp"
#include "tests/results/examples.hpp"

namespace tests {

// The folder starts with base.json in it.
class Stored : public Program {
 protected:
  Stored() { store("base.json", run_of()); }
  void store(const std::string& name, const results::Run& run) const {
    write(name, results::write_json({&run, 1}));
  }

  void expect_refusal(const std::string& script, int code, const std::string& words) const {
    const Outcome outcome = shell(script);
    EXPECT_EQ(outcome.code, code) << script << '\n' << outcome;
    EXPECT_EQ(outcome.out, "") << script;
    EXPECT_THAT(outcome.err, testing::HasSubstr(words)) << script;
  }
};

}  // namespace tests
