#include <gmock/gmock.h>

#include <sstream>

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

TEST(CheckpointFormat, ReadsBackExactly) {
  const std::vector<std::byte> bytes = encoded(sample_checkpoint());
  const Checkpoint read = decode_checkpoint(bytes, "file");
  EXPECT_TRUE(encoded(read) == bytes);
  EXPECT_EQ(read.state.box, sample_checkpoint().state.box);
  EXPECT_EQ(read.state.flights[1].time, 1.5);
  EXPECT_EQ(read.ledger.stored_events, 5);
  EXPECT_THAT(read.species_names, ElementsAre("A", "big"));
}

TEST(CheckpointFormat, NoticesEveryFlippedByteAndEveryCut) {
  std::vector<std::byte> bytes = encoded(sample_checkpoint());
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const auto bit = static_cast<std::byte>(1U << i % 8);
    bytes[i] ^= bit;
    ASSERT_THROW(decode_checkpoint(bytes, "file"), RunError) << i;
    bytes[i] ^= bit;
    ASSERT_THROW(decode_checkpoint(Bytes(bytes).first(i), "file"), RunError) << i;
  }
}

TEST(CheckpointFormat, RefusesANewerOneByName) {
  std::vector<std::byte> bytes = encoded(sample_checkpoint());
  bytes[8] = std::byte{9};
  reseal(bytes);
  EXPECT_THAT([&] { decode_checkpoint(bytes, "file"); },
              ThrowsMessage<InputError>(HasSubstr("file has checkpoint format 9")));
}

TEST(CheckpointFormat, KeepsThePreviousFile) {
  const TemporaryFolder folder;
  const CheckpointFiles files(folder / "run.h5md");
  Checkpoint checkpoint = sample_checkpoint();
  for (const char* config : {"first", "second", "third"}) {
    checkpoint.config = config;
    files.write(checkpoint, true);
  }
  EXPECT_EQ(read_checkpoint(files.latest).config, "third");
  EXPECT_EQ(read_checkpoint(files.previous).config, "second");
  EXPECT_FALSE(std::filesystem::exists(files.partial));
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
