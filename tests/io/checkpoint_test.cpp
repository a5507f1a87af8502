#include <gmock/gmock.h>

#include <numeric>

#include "io/checkpoint_format.hpp"
#include "io/sample_checkpoint.hpp"
#include "support/folder.hpp"

namespace carom::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

std::string as_text(Bytes bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

std::string section(const std::string& name, const std::string& value) {
  return as_text(bytes_of(std::uint64_t{name.size()})) + name +
         as_text(bytes_of(std::uint64_t{value.size()})) + value;
}

/// The sample checkpoint, read back after this section has been put in, or with no value taken out.
Checkpoint sample_with(const std::string& name, const std::optional<std::string>& value) {
  const std::vector<std::byte> sample = encoded(sample_checkpoint());
  stored::Cursor cursor(sample);
  std::string changed = as_text(cursor.take(16));
  while (cursor.left() > 8) {
    const std::string old_name = cursor.take_text();
    const std::string old_value = cursor.take_text();
    if (old_name != name) changed += section(old_name, old_value);
  }
  if (value) changed += section(name, *value);
  changed += "checksum";
  const Bytes view = std::as_bytes(std::span(changed));
  std::vector<std::byte> bytes(view.begin(), view.end());
  reseal(bytes);
  return decode_checkpoint(bytes, "file");
}

/// Gives every word of a struct of doubles and counts a value of its own.
template <class T>
void fill_words(T& value) {
  std::array<double, sizeof(T) / sizeof(double)> words{};
  std::iota(words.begin(), words.end(), 2.5);
  value = std::bit_cast<T>(words);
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

TEST(CheckpointFormat, KeepsEveryMember) {
  Checkpoint checkpoint = sample_checkpoint();
  fill_words(checkpoint.state.physics);
  checkpoint.state.physics.barostat = {1, 2, 3, {true, false, true}};
  checkpoint.state.physics.renewal = {1, 2, 3, 4, 5, 6, 7, true, {true, false, true}, true};
  fill_words(checkpoint.state.progress);
  fill_words(checkpoint.state.timers[1]);
  BlockMark& mark = checkpoint.ledger.marks[1];
  mark = {1, 2, {}, {3, 4, 5}, {}, {{6, 7, 8}}, 9};
  fill_words(mark.integrals);
  fill_words(mark.by_volume);
  fill_words(checkpoint.ledger.drift.emplace());
  const Checkpoint read = decode_checkpoint(encoded(checkpoint), "file");
  const auto expect_same = [](const auto& a, const auto& b) {
    EXPECT_EQ(as_text(bytes_of(a)), as_text(bytes_of(b)));
  };
  EXPECT_EQ(read.state.physics, checkpoint.state.physics);
  expect_same(read.state.progress, checkpoint.state.progress);
  expect_same(read.state.timers.at(1), checkpoint.state.timers[1]);
  for (const std::size_t index : {0, 1}) {
    const BlockMark& kept = read.ledger.marks.at(index);
    const BlockMark& given = checkpoint.ledger.marks[index];
    EXPECT_EQ(std::tie(kept.time, kept.shrinkage, kept.length, kept.centres, kept.swim_work),
              std::tie(given.time, given.shrinkage, given.length, given.centres, given.swim_work));
    expect_same(kept.integrals, given.integrals);
    expect_same(kept.by_volume, given.by_volume);
  }
  expect_same(read.ledger.drift.value(), checkpoint.ledger.drift.value());
}

TEST(CheckpointFormat, AnAbsentSectionTakesItsDefault) {
  EXPECT_EQ(sample_with("physics", std::nullopt).state.physics, Physics{});
  EXPECT_TRUE(sample_with("timers", std::nullopt).state.timers.empty());
  Physics expected;
  expected.kicks.rate = 2;
  expected.wall_temperature[0] = 2;
  const std::string two = as_text(bytes_of(2.0));
  EXPECT_EQ(
      sample_with("physics", section("wall_temperature", two) + section("kick_rate", two)).state.physics,
      expected);
  EXPECT_THROW(sample_with("flights", std::nullopt), RunError);
  // So a program that lacks a section can continue every run that leaves it at its default.
  EXPECT_THAT(as_text(encoded(sample_checkpoint())),
              ::testing::AllOf(HasSubstr("restitution"), ::testing::Not(HasSubstr("gravity"))));
}

TEST(CheckpointFormat, RefusesAnUnknownSectionByNameUnlessItIsANote) {
  EXPECT_THAT([] { sample_with("charms", "12345678"); },
              ThrowsMessage<InputError>(HasSubstr("file has the section charms,")));
  EXPECT_THAT([] { sample_with("physics", section("magic", "1")); },
              ThrowsMessage<InputError>(HasSubstr("the section physics.magic,")));
  EXPECT_THAT([] { sample_with("physics", section("wall_temperature", std::string(8000, '1'))); },
              ThrowsMessage<InputError>(HasSubstr("more values in the section physics.wall_temperature")));
  EXPECT_TRUE(encoded(sample_with("note_weather", "fine")) == encoded(sample_checkpoint()));
}

TEST(CheckpointFormat, AMalformedSectionIsDamage) {
  const std::string two = as_text(bytes_of(2.0));
  EXPECT_THROW(sample_with("seed", "1"), RunError);
  EXPECT_THROW(sample_with("measurements", "123456789"), RunError);
  EXPECT_THROW(sample_with("physics", section("kick_rate", two) + section("kick_rate", two)), RunError);
  EXPECT_THROW(sample_with("physics", section("kick_rate", two).substr(0, 30)), RunError);
  EXPECT_THROW(sample_with("timers", std::string(sizeof(Timers), '1')), RunError);
  EXPECT_THROW(sample_with("\n", ""), RunError);
}

}  // namespace
}  // namespace carom::testing
