#include <gmock/gmock.h>
#include <zlib.h>

#include <protozero/pbf_reader.hpp>

#include "results/formats/pprof.hpp"
#include "results/model/text.hpp"
#include "results/views/flame_graph.hpp"

namespace results {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

const FlameStyle style{.value_text = count_text};

std::string gunzipped(std::string packed) {
  std::string bytes(1 << 16, '\0');
  z_stream stream{};
  inflateInit2(&stream, MAX_WBITS + 16);
  stream.next_in = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_in = packed.size();
  stream.next_out = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_out = bytes.size();
  EXPECT_EQ(inflate(&stream, Z_FINISH), Z_STREAM_END);
  inflateEnd(&stream);
  return bytes.substr(0, stream.total_out);
}

std::vector<std::string> fields(const std::string& message, protozero::pbf_tag_type tag) {
  std::vector<std::string> found;
  for (protozero::pbf_reader reader(message); reader.next(tag);) found.push_back(reader.get_bytes());
  return found;
}

TEST(Pprof, AnInlinedFrameSharesItsCallersLocation) {
  StackProfile profile;
  profile.columns = {{"cpu", "nanoseconds"}, {"instructions", "count"}};
  profile.stacks = {{{{"a", "a.go", 1}, {"b", "a.go", 2, true}, {"c\x1b", "c.go", 3}}, {6.6, 9}}};
  const std::string bytes = gunzipped(pprof_bytes(profile));
  EXPECT_THAT(fields(bytes, 6),
              testing::IsSupersetOf({"cpu", "instructions", "a", "b", "c\\x1b", "a.go", "c.go"}));
  EXPECT_EQ(fields(bytes, 6).front(), "");
  const auto locations = fields(bytes, 4);
  ASSERT_EQ(locations.size(), 2);
  EXPECT_EQ(fields(locations[0], 4).size(), 1);
  EXPECT_EQ(fields(locations[1], 4).size(), 2);
  const std::string sample = fields(bytes, 2).at(0);
  EXPECT_THAT(fields(sample, 1), ElementsAre("\1\2"));
  EXPECT_THAT(fields(sample, 2), ElementsAre("\7\11"));
}

TEST(Pprof, ACpuProfileHasGosColumnsAndThenTheWaits) {
  const std::vector<Stack> cpu(3, {{{"a", "a.go", 9, false, 7}}, {40}});
  const std::vector<Stack> waits{{{{"b"}}, {5}}};
  const std::string bytes = gunzipped(cpu_pprof_bytes({}, {cpu, waits, 60, 1}));
  std::vector<std::string> values;
  for (const std::string& sample : fields(bytes, 2)) values.push_back(fields(sample, 2).at(0));
  using namespace std::string_literals;
  EXPECT_THAT(values, ElementsAre("\1\50\0"s, "\0\50\0"s, "\1\50\0"s, "\0\0\5"s));
  EXPECT_THAT(fields(bytes, 11), ElementsAre(fields(bytes, 1).at(1)));
  EXPECT_THAT(fields(bytes, 5).at(0), testing::EndsWith("\50\7"));
  EXPECT_EQ(fields(gunzipped(cpu_pprof_bytes({}, {cpu, {}, 60, 1})), 1).size(), 2);
}

TEST(FlameGraph, ABarIsAsWideAsItsShareOfItsCaller) {
  const std::vector<Stack> stacks = {{{{"a"}}, {1}}, {{{"a"}, {"b"}}, {1}}, {{{"c"}}, {6}}};
  const std::string page = flame_graph(stacks, style);
  EXPECT_THAT(page,
              testing::ContainsRegex("width:75.00%[^/]*>c<.*width:25.00%[^/]*>a<.*width:50.00%[^/]*>b<"));
  EXPECT_THAT(page, HasSubstr("a: 2, 25"));
  EXPECT_EQ(flame_graph({}, style), "");
}

TEST(FlameGraph, NamesStayText) {
  const std::vector<Stack> stacks = {{{{"\"><script>alert(1)</script>"}}, {1}}};
  EXPECT_THAT(flame_graph(stacks, style), Not(HasSubstr("<script")));
  EXPECT_THAT(differential_flame_graph(stacks, {}, style), Not(HasSubstr("<script")));
}

TEST(FlameGraph, ADifferenceShowsWhatVanishedAndWhatCame) {
  const std::vector<Stack> before = {{{{"old"}}, {2}}};
  const std::vector<Stack> after = {{{{"new"}}, {2}}};
  const std::string page = differential_flame_graph(before, after, style);
  EXPECT_THAT(page, HasSubstr("hsl(210 90% 68%)\" title=\"old: 2 → 0"));
  EXPECT_THAT(page, HasSubstr("hsl(4 90% 68%)\" title=\"new: 0 → 2"));
}

TEST(FlameGraph, AVeryDeepStackKeepsItsValue) {
  const std::vector<Stack> stacks = {{std::vector<Frame>(100'000, {"f"}), {3}}};
  const std::string page = flame_graph(stacks, style);
  EXPECT_LT(page.size(), 40'000);
  EXPECT_THAT(page, HasSubstr("own code 3"));
}

}  // namespace
}  // namespace results
