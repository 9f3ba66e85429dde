// What report and compare make of stored profiles.
#include "results/formats/profile_formats.hpp"
#include "tests/cmd/stored.hpp"
#include "tests/results/profile_example.hpp"

namespace {

using testing::HasSubstr;

class StoredProfiles : public tests::Stored {
 protected:
  StoredProfiles() {
    for (const std::string name : {"a", "b"}) {
      results::Profile profile = tests::example_profile();
      profile.run_id = profile.label = name;
      write(name + ".json", results::write_profile_json(profile, {}));
    }
  }
};

TEST_F(StoredProfiles, ReplicasPoolAndTheirFileKeepsEach) {
  EXPECT_THAT(gmpbench("report a.json b.json a.json -o both.json").out,
              HasSubstr("\n8.0 s of CPU time in 10.0 s"));
  EXPECT_EQ(gmpbench("report both.json --side b --format json").out, read("b.json"));
  expect_refusal("gmpbench report both.json --side c", 2, "choose from a, b");
}

TEST_F(StoredProfiles, CompareWritesEveryFormatButCannotGateWithoutACount) {
  for (const std::string format : {"table", "markdown", "csv", "json", "html", "benchstat"}) {
    const tests::Outcome outcome =
        gmpbench("compare --by label a.json b.json --fail-above 3% --format " + format);
    EXPECT_EQ(outcome.code, 4) << outcome;
    EXPECT_THAT(outcome.out, HasSubstr("run_queue")) << format;
    EXPECT_THAT(outcome.err, HasSubstr("no count of work"));
  }
}

TEST_F(StoredProfiles, DoNotMixWithTheResultsOfSwitch) {
  for (const std::string command : {"report", "compare", "compare --by label"})
    expect_refusal("gmpbench " + command + " a.json base.json", 2, "one kind at a time");
}

}  // namespace
