#include <gmock/gmock.h>

#include <sstream>

#include <nlohmann/json.hpp>

#include "dynamics/random.hpp"
#include "io/frame_choice.hpp"
#include "io/hdf5.hpp"
#include "io/result_writer.hpp"
#include "io/sample_checkpoint.hpp"
#include "io/summary_json.hpp"
#include "io/table_csv.hpp"
#include "support/folder.hpp"

namespace carom::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(SummaryJson, ReadsBackExactly) {
  const Summary summary = sample_summary();
  const Summary read = summary_from_json(to_json(summary));
  EXPECT_TRUE(read.stages == summary.stages);
  EXPECT_EQ(read.seed, summary.seed);
  EXPECT_EQ(to_json(read), to_json(summary));
  EXPECT_THAT(to_json(summary), HasSubstr("\"viscosity\": null"));
  EXPECT_THAT(to_json(summary), HasSubstr("\"error\": null"));
}

TEST(SummaryJson, RefusesAnEmptyListOfChemicalPotentials) {
  Summary summary;
  summary.stages.emplace_back();
  std::string text = to_json(summary);
  const std::string_view key = "\"chemical_potential\": ";
  text.replace(text.find(key) + key.size(), std::string_view("null").size(), "[]");
  EXPECT_THROW(summary_from_json(text), RunError);
}

class ResultFile : public ::testing::Test {
 protected:
  ResultFile() {
    JournaledFile file(path, JournaledFile::Access::create);
    file.clear();
    ResultWriter writer(file, {2, box, {"A", "B"}, "the config", {}});
    const std::vector<Vec3> position{{1, 1, 0}, {-0.5, 3, 0}};
    const std::vector<double> size{0.5, 0.25};
    const std::vector<std::int32_t> species{1, 0};
    const auto append = [&](double time) {
      writer.append_frame({time, 7, 1, box, position, position, size, size, species, 1, 2, 3, 4});
    };
    for (const double time : {0.0, 1.0, 9.0}) append(time);
    writer.keep_frames(2);
    append(2.5);
    writer.write_table("s", {"rdf", "old", 1, false, false, {{"r", {}, {1, 2, 3}}}});
    writer.write_table("s", table);
    writer.append_events("s",
                         std::vector<EventRecord>{{0.5, 0, 1, {1, 2, 0}, {3, 4, 0}}, {1, 1, -3, {}, {}}});
    writer.write_summary(sample_summary());
    writer.commit(false);
    append(99);
  }

  TemporaryFolder folder;
  const std::filesystem::path path = folder / "run.h5md";
  const Box box{2, {3, 4, 0}, {false, true, false}};
  const Table table{"rdf", "g",   5,
                    true,  false, {{"r", {}, {0.1, 0.2}}, {"g", {"all", "=a,\"b"}, {1, 2, NAN, 4}}}};
};

TEST_F(ResultFile, HoldsWhatWasCommitted) {
  const ResultReader result(path);
  ASSERT_EQ(result.frame_count(), 3);
  EXPECT_THAT(result.observables().columns[0].values, ElementsAre(0, 1, 2.5));
  const StoredFrame frame = result.frame(2);
  EXPECT_EQ(frame.collisions, 7);
  EXPECT_EQ(frame.stage, 1);
  EXPECT_EQ(frame.system.box, box);
  EXPECT_EQ(frame.system.position[1], (Vec3{2.5, 3, 0}));
  EXPECT_EQ(frame.system.wraps[1], (Wraps{-1, 0, 0}));
  EXPECT_THAT(frame.system.species, ElementsAre(1, 0));
  EXPECT_EQ(result.config(), "the config");
  EXPECT_TRUE(result.summary().stages == sample_summary().stages);
  EXPECT_THAT(result.measurement_names("s"), ElementsAre("rdf"));
  EXPECT_THROW((void)result.frame(3), InputError);
}

TEST_F(ResultFile, ExportsTablesAndEventsAsCsv) {
  const ResultReader result(path);
  std::ostringstream tabled;
  write_csv(tabled, result.measurement("s", "rdf"));
  EXPECT_EQ(tabled.str(), "r,g_all,\"g_=a,\"\"b\"\n0.1,1,2\n0.2,,4\n");
  std::ostringstream logged;
  write_events_csv(logged, result, "s");
  EXPECT_THAT(logged.str(), ::testing::EndsWith("\n0.5,0,1,1,2,0,3,4,0\n1,1,-3,0,0,0,,,\n"));
}

TEST_F(ResultFile, AFlippedBitIsNeverReadAsData) {
  const auto contents = [&] {
    const ResultReader result(path);
    std::ostringstream text;
    text.precision(17);
    text << result.config() << to_json(result.summary());
    write_csv(text, result.observables());
    write_events_csv(text, result, "s");
    const Table stored = result.measurement("s", "rdf");
    text << stored.samples;
    for (const Column& column : stored.columns) text << ::testing::PrintToString(column.values);
    for (std::size_t frame = 0; frame < result.frame_count(); ++frame) {
      const System system = result.frame(frame).system;
      text << checksum(std::as_bytes(std::span(system.position)), checksum(bytes_of(system.box.length)))
           << checksum(std::as_bytes(std::span(system.velocity))) << system.radius[1] << system.mass[1]
           << system.species[1];
    }
    return text.str();
  };
  const std::string whole = read_file(path);
  const std::string expected = contents();
  const auto in_file = [](const auto& value) {
    return std::string(reinterpret_cast<const char*>(&value), sizeof value);
  };
  // Of a frame, the box, the times, a table, the log, the summary and the config; and the marks with which
  // HDF5's indexes of chunks begin.
  for (const std::string& part :
       {in_file(Vec3{-0.5, 3, 0}), in_file(std::array{0.5, 0.25}), in_file(Vec3{0, 4, 0}),
        in_file(Vec3{0, 1, 2.5}), in_file(std::array{0.1, 0.2}), in_file(Vec3{3, 4, 0}), std::string("8.08"),
        std::string("the config"), std::string("EAIB")}) {
    int noticed = 0;
    for (std::size_t at = whole.find(part); at != std::string::npos; at = whole.find(part, at + 1)) {
      std::string flipped = whole;
      flipped[at + (part == "EAIB" ? 15 : part.size() - 1)] ^= 1;
      folder.write("run.h5md", flipped);
      try {
        EXPECT_EQ(contents(), expected);
      } catch (const InputError& error) {
        EXPECT_THAT(error.what(), ::testing::ContainsRegex("is damaged.*checksum"));
        ++noticed;
      }
    }
    EXPECT_GT(noticed, 0) << ::testing::PrintToString(part);
  }
}

TEST_F(ResultFile, AFileThatChangesUnderItsReaderIsNotCalledDamaged) {
  std::filesystem::last_write_time(path, std::filesystem::last_write_time(path) - std::chrono::hours(1));
  const ResultReader result(path);
  JournaledFile(path, JournaledFile::Access::write).clear();
  EXPECT_THAT([&] { (void)result.frame(0); },
              ThrowsMessage<InputError>(HasSubstr("changed while it was being read")));
}

TEST_F(ResultFile, ItsSummaryAndConfigCanBeRewrittenFromAnyPoint) {
  Random random(1, 0, 0);
  const auto below = [&](std::size_t count) {
    return static_cast<std::size_t>(random.uniform() * count) % count;
  };
  Summary expected = sample_summary();
  for (int opening = 0; opening < 4; ++opening) {
    std::string config = "seed = 1\n";
    JournaledFile file(path, JournaledFile::Access::write);
    ResultWriter writer(file, {2, box, {}, config, {}});
    for (int change = 0; change < 15; ++change) {
      const std::size_t count = expected.stages.size();
      const std::size_t first = change % 3 == 2 ? below(count + 1) : count;
      Summary rest = expected;
      rest.digest = expected.digest = std::string(below(2) * 16, 'a');
      rest.stages.assign(below(3), {});
      for (StageSummary& stage : rest.stages) stage.name = std::string(below(2000), 's');
      writer.write_summary_from(first, rest);
      expected.stages.resize(first);
      expected.stages.insert(expected.stages.end(), rest.stages.begin(), rest.stages.end());

      const std::string more(below(300), 'c');
      if (change % 7 == 6) {
        writer.write_config(config = more);
      } else {
        writer.append_config(more);
        config += more;
      }
      writer.commit(false);
      const ResultReader result(path);
      ASSERT_EQ(to_json(result.summary()), to_json(expected));
      ASSERT_EQ(result.config(), config);
    }
  }
}

TEST_F(ResultFile, EachStageTakesTheSameRoom) {
  JournaledFile file(path, JournaledFile::Access::write);
  ResultWriter writer(file, {2, box, {}, "", {}});
  const std::uint64_t before = file.size();
  constexpr std::size_t stages = 300;
  for (std::size_t stage = 0; stage < stages; ++stage) {
    Summary one = sample_summary();
    one.stages.resize(1);
    writer.write_summary_from(stage, one);
    writer.append_config("[[stage]]\ntime = 1\n");
    writer.write_table("stage" + std::to_string(stage), table);
    writer.commit(false);
  }
  const Summary stored = ResultReader(path).summary();
  EXPECT_EQ(stored.stages.size(), stages);
  // The summary's room doubles, so with the places that it has left it takes under four times its length.
  const std::size_t text = nlohmann::json::parse(to_json(stored)).dump().size();
  EXPECT_LT(file.size() - before, stages * 2000 + 4 * text);
}

TEST_F(ResultFile, ANewerFormatIsRefusedByName) {
  {
    const auto held = h5::lock();
    h5::set_integer(h5::open(h5::Id(H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT)), "carom"), "format", 9);
  }
  EXPECT_THAT([&] { ResultReader result(path); }, ThrowsMessage<InputError>(HasSubstr("result format 9")));
}

TEST_F(ResultFile, OtherFilesAreRefused) {
  std::filesystem::resize_file(path, std::filesystem::file_size(path) / 2);
  EXPECT_THAT([&] { ResultReader result(path); }, ThrowsMessage<InputError>(HasSubstr("is damaged")));
  EXPECT_THAT([&] { ResultReader result(folder.write("notes", "text")); },
              ThrowsMessage<InputError>(HasSubstr("not a Carom result")));
  EXPECT_THAT([&] { ResultReader result(folder / "absent"); },
              ThrowsMessage<InputError>(HasSubstr("No such file")));
}

TEST(FrameChoice, SlicesAsPythonDoes) {
  EXPECT_THAT(choose_frames("last", 5), ElementsAre(4));
  EXPECT_THAT(choose_frames("all", 3), ElementsAre(0, 1, 2));
  EXPECT_THAT(choose_frames("-2", 5), ElementsAre(3));
  EXPECT_THAT(choose_frames("1:4:2", 5), ElementsAre(1, 3));
  EXPECT_THAT(choose_frames("-2:", 5), ElementsAre(3, 4));
  EXPECT_THAT(choose_frames("-99:2", 5), ElementsAre(0, 1));
  EXPECT_THAT(choose_frames("::-2", 5), ElementsAre(4, 2, 0));
  EXPECT_THAT(choose_frames("99:2:-1", 5), ElementsAre(4, 3));
  EXPECT_THAT(choose_frames("1::9223372036854775807", 5), ElementsAre(1));
  for (const char* bad :
       {"", "5", "-6", "3:3", "::0", "1:2:3:4", "a", "1.5", "1-3", "99999999999999999999"}) {
    EXPECT_THROW(choose_frames(bad, 5), InputError) << bad;
  }
  EXPECT_THROW(choose_frames("last", 0), InputError);
}

}  // namespace
}  // namespace carom::testing
