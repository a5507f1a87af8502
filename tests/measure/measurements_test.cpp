#include "measure/measurements.hpp"

#include <gmock/gmock.h>

#include <set>
#include <sstream>

#include "carom/errors.hpp"
#include "engine/stage_kind.hpp"
#include "io/table_csv.hpp"
#include "measure/table_lookup.hpp"
#include "setup/build_system.hpp"
#include "support/gpu.hpp"

namespace carom {
namespace {

using ::testing::Contains;
using testing::entry;
using ::testing::HasSubstr;

const std::string everywhere = R"(
measure.rdf = {}
measure.structure_factor = {}
measure.msd = {}
measure.self_scattering = {}
measure.density_profile = {}
measure.temperature_profile = {}
)";
const std::string transport = "measure.viscosity = {}\nmeasure.thermal_conductivity = {}\n";
const std::string two_species = R"(
[[species]]
name = "A"
number_fraction = 0.3
[[species]]
name = "B"
number_fraction = 0.7
diameter = 0.8
mass = 0.5
)";

Config config_of(const std::string& system, const std::string& stage) {
  return parse_config({"[system]\n" + system + "\n[[stage]]\ntime = 1\n" + stage, "test.toml", {}});
}

/// Between them they have every measurement, and the GPU's histograms both in and out of shared memory.
std::vector<Config> assorted() {
  return {
      config_of("particles = 1100\npacking_fraction = 0.3" + two_species,
                everywhere + transport + "measure.Q6 = {}\nmeasure.Q = { l = 5, species = 'B' }"),
      config_of("dimensions = 2\nparticles = 1100\npacking_fraction = 0.5",
                everywhere + transport + "measure.psi6 = {}\nmeasure.psi = { n = 4 }"),
      config_of("particles = 32\npacking_fraction = 0.3\nstart = 'fcc'", everywhere + "measure.Q6 = {}"),
      config_of("particles = 300\nbox = [9, 9, 6]\nboundary = ['periodic', 'wall', 'wall']" + two_species,
                "measure.rdf = { bin_width = 0.001 }\nmeasure.temperature_profile = { bin_width = 0.001 }\n"
                "measure.Q6 = {}\nmeasure.psi6 = {}\nmeasure.msd = {}"),
      config_of("particles = 300\nbox = [9, 9, 7]\nboundary = ['periodic', 'periodic', 'wall']" + two_species,
                R"(
wall.z_low.vibration = { amplitude = 0.1, frequency = 0.7 }
measure.map = { axes = ["r", "z"], centre = [1, 2], phases = 3 }
measure.density_profile = { axis = "r", region = { x = [-1, 6] } }
measure.velocity_profile = { centre = [1, 2, 3] }
measure.porosity_profile = { region = { y = [2, 5] }, phases = 2, every = 5 }
measure.flux = { axis = "x", at = 1 }
measure.velocity_kurtosis = {})"),
      config_of(
          "particles = 300\nbox = [7, 7, 12]\nboundary = ['periodic', 'periodic', 'wall']" + two_species,
          "wall_temperature = { z_low = 2, z_high = 1 }\nmeasure.thermal_conductivity = {}")};
}

std::shared_ptr<Device> cpu(int threads = 1) { return open_device({.name = "cpu", .threads = threads}, 0); }

/// A stage's engine and measurements, on one device.
struct Session {
  Session(const Config& config, const System& system, const std::shared_ptr<Device>& device)
      : Session(config, system, device, begin_stage(system, {}, 1, 0)) {}
  Session(const Config& config, const System& system, const std::shared_ptr<Device>& device,
          const State& state)
      : engine(state, device), measurements(config.stages[0], system, device) {}

  Session& run_to(double end) {
    while (measurements.next_time() <= end) {
      engine.run({.time = measurements.next_time()});
      measurements.sample(engine);
    }
    engine.run({.time = end});
    return *this;
  }

  /// The saved state, and then every result.
  [[nodiscard]] std::vector<std::uint64_t> bits() const {
    std::vector<std::uint64_t> words = measurements.save();
    for (const Table& table : measurements.tables())
      for (const Column& column : table.columns)
        for (const double value : column.values) words.push_back(bits_as<std::uint64_t>(value));
    return words;
  }

  [[nodiscard]] Table table(const std::string& name) const {
    for (const Table& one : measurements.tables())
      if (one.name == name) return one;
    throw std::out_of_range(name);
  }

  Engine engine;
  Measurements measurements;
};

/// Runs once unbroken on one CPU thread, and once from a device to a checkpoint and on from there on another.
void expect_same_bits(const Config& config, const std::shared_ptr<Device>& first,
                      const std::shared_ptr<Device>& second, double end = 12) {
  System system = build_system(config, cpu());
  Session unbroken(config, system, cpu());
  Session begun(config, system, first);
  begun.run_to(0.44 * end);
  // A continued run need not know the velocities that the stage began with.
  for (Vec3& velocity : system.velocity) velocity = 100 * velocity;
  Session continued(config, system, second, begun.engine.state());
  continued.measurements.restore(begun.measurements.save());
  EXPECT_TRUE(continued.run_to(end).bits() == unbroken.run_to(end).bits()) << config.source.text;
}

TEST(Measurements, KeepTheirBitsAcrossThreadCountsAndCheckpoints) {
  for (const Config& config : assorted()) expect_same_bits(config, cpu(2), cpu());
}

TEST(GpuMeasurements, EqualTheCpusAndContinueOnEither) {
  CAROM_NEEDS_GPU();
  const auto gpu = open_device({.name = "cuda"}, 0);
  for (const Config& config : assorted()) {
    expect_same_bits(config, gpu, cpu());
    expect_same_bits(config, cpu(), gpu);
  }
}

TEST(GpuMeasurements, EqualTheCpusForADropInAnEmptyBox) {
  CAROM_NEEDS_GPU();
  const Config config = config_of("particles = 4000\npacking_fraction = 0.4\nstart = 'fcc'",
                                  "measure.rdf = {}\nmeasure.Q6 = {}");
  System system = build_system(config, cpu());
  system.box.length = {300, 300, 300};
  Session on_cpu(config, system, cpu());
  Session on_gpu(config, system, open_device({.name = "cuda"}, 0));
  EXPECT_TRUE(on_gpu.run_to(0).bits() == on_cpu.run_to(0).bits());
}

TEST(GpuMeasurements, EqualTheCpusWhenThreadsTakeManyItems) {
  CAROM_NEEDS_GPU();
  const auto gpu = open_device({.name = "cuda"}, 0);
  const Config config =
      config_of("cells = [55, 55, 55]\nstart = 'fcc'\npacking_fraction = 0.45",
                "measure.rdf = { range = 2 }\nmeasure.structure_factor = { q_max = 8, bin_width = 1 }\n"
                "measure.msd = { at = [0.01] }\nmeasure.self_scattering = { at = [0.01] }\n"
                "measure.Q6 = {}\nmeasure.temperature_profile = {}");
  expect_same_bits(config, gpu, gpu, 0.02);
}

TEST(Measurements, KeepTheirOwnSchedulesAndLeaveTheTrajectoryAlone) {
  const Config config = config_of("particles = 200\npacking_fraction = 0.3", R"(
measure.rdf = { every = 0.125 }
measure.Q6 = { at = [0.3, 1.7, 9] }
measure.msd = { first = 0.01, factor = 2 })");
  const System system = build_system(config, cpu());
  Session session(config, system, cpu());
  session.run_to(2);
  EXPECT_EQ(session.table("rdf").samples, 17);
  EXPECT_EQ(session.table("Q6").columns[0].values, (std::vector<double>{0, 0.3, 1.7}));
  EXPECT_EQ(session.table("msd").columns[0].values,
            (std::vector<double>{0, 0.01, 0.02, 0.04, 0.08, 0.16, 0.32, 0.64, 1.28}));
  EXPECT_THAT(session.measurements.warnings(), Contains(HasSubstr("Q6: the stage is too short")));

  Session plain(config_of("particles = 200\npacking_fraction = 0.3", ""), system, cpu());
  EXPECT_EQ(plain.measurements.next_time(), never);
  EXPECT_EQ(digest(plain.run_to(2).engine.state()), digest(session.engine.state()));
}

TEST(Measurements, DefaultsFollowTheUsersUnits) {
  // Powers of two, so that the two trajectories are the same but for their exponents.
  constexpr double length = 0x1p-20;
  constexpr double time = 0x1p-12;
  constexpr double mass = 0x1p-60;
  const Config config = config_of("particles = 200\npacking_fraction = 0.3", everywhere + transport);
  const System reduced = build_system(config, cpu());
  System small = reduced;
  small.box.length = length * small.box.length;
  for (std::size_t id = 0; id < small.size(); ++id) {
    small.position[id] = length * small.position[id];
    small.velocity[id] = length / time * small.velocity[id];
    small.radius[id] *= length;
    small.mass[id] *= mass;
  }
  Session first(config, reduced, cpu());
  Session second(config, small, cpu());
  first.run_to(20);
  second.run_to(20 * time);
  const auto expect_scaled = [&](const char* table, const char* column, std::size_t row, double unit) {
    const double expected = entry(first.table(table), column, row);
    EXPECT_NEAR(entry(second.table(table), column, row) / unit, expected, 1e-9 * std::abs(expected)) << table;
  };
  expect_scaled("rdf", "g", 55, 1);
  expect_scaled("structure_factor", "S", 20, 1);
  expect_scaled("msd", "msd", 5, length * length);
  expect_scaled("self_scattering", "F_s", 5, 1);
  expect_scaled("self_diffusion", "D", 0, length * length / time);
  expect_scaled("temperature_profile", "temperature", 3, mass * length * length / (time * time));
  expect_scaled("viscosity", "viscosity", 0, mass / (length * time));
  expect_scaled("thermal_conductivity", "thermal_conductivity", 0, 1 / (length * time));
}

System moving(System system, Vec3 flow) {
  for (Vec3& velocity : system.velocity) velocity = velocity + flow;
  return system;
}

TEST(Measurements, AreTheSameInAMovingFrame) {
  // So short that chaos has not yet parted the two trajectories.
  const Config config = config_of("particles = 100\npacking_fraction = 0.2" + two_species, R"(
measure.msd = {}
measure.self_scattering = {}
measure.rdf = {}
measure.temperature_profile = { bin_width = 100, every = 0.1 }
measure.viscosity = { every = 0.01 }
measure.thermal_conductivity = { every = 0.01 })");
  const System system = build_system(config, cpu());
  Session still(config, system, cpu());
  Session flowing(config, moving(system, {20, -9, 14}), cpu());
  const std::vector<Table> expected = still.run_to(0.75).measurements.tables();
  const std::vector<Table> found = flowing.run_to(0.75).measurements.tables();
  ASSERT_EQ(found.size(), 6U);
  for (std::size_t k = 0; k < found.size(); ++k) {
    SCOPED_TRACE(found[k].name);
    EXPECT_EQ(found[k].samples, expected.at(k).samples);
    const std::vector<double>& values = expected[k].columns[1].values;
    ASSERT_EQ(found[k].columns[1].values.size(), values.size());
    for (std::size_t row = 0; row < values.size(); ++row)
      EXPECT_NEAR(found[k].columns[1].values[row], values[row], 1e-4 * std::abs(values[row]));
  }
  EXPECT_NEAR(entry(flowing.table("temperature_profile"), "temperature", 0), 0.99, 1e-9);
}

TEST(Measurements, KeepTheMovingFrameAcrossACheckpoint) {
  const Config config = config_of("particles = 32\npacking_fraction = 0.2", everywhere + transport);
  const System system = build_system(config, cpu());
  Session unbroken(config, moving(system, {3, 0, 1}), cpu());
  unbroken.run_to(5);
  Session continued(config, system, cpu(), unbroken.engine.state());
  continued.measurements.restore(unbroken.measurements.save());
  EXPECT_TRUE(continued.run_to(20).bits() == unbroken.run_to(20).bits());
}

TEST(Measurements, DoNotCountACommonMotionAlongTheWallsAsHeat) {
  const Config config =
      config_of("particles = 50\npacking_fraction = 0.2\nboundary = ['periodic', 'periodic', 'wall']",
                "measure.temperature_profile = { bin_width = 100 }");
  Session session(config, moving(build_system(config, cpu()), {3, 0, 0}), cpu());
  EXPECT_NEAR(entry(session.run_to(1).table("temperature_profile"), "temperature", 0), 1, 1e-9);
}

TEST(Measurements, NameEveryColumnDifferentlyWhateverTheSpeciesAreCalled) {
  std::string species;
  for (const char* name : {"all", "all_2", "error_all", "x_all", "A", "A-B", "B-C", "C"})
    species += std::string("\n[[species]]\ncount = 3\nname = '") + name + "'";
  const Config config = config_of("packing_fraction = 0.1" + species, everywhere);
  Session session(config, build_system(config, cpu()), cpu());
  const auto header_of = [](const Table& table) {
    std::stringstream text;
    write_csv(text, table);
    std::string line;
    std::getline(text, line);
    std::vector<std::string> names;
    for (std::istringstream cells(line); std::getline(cells, line, ',');) names.push_back(line);
    return names;
  };
  for (const Table& table : session.run_to(1).measurements.tables()) {
    for (const std::vector<std::string>& names : {table.columns[1].series, header_of(table)})
      EXPECT_EQ(std::set(names.begin(), names.end()).size(), names.size()) << table.name;
  }
  const std::vector<std::string> header = header_of(session.table("density_profile"));
  EXPECT_EQ(header.at(1), "density_all");
  EXPECT_EQ(header.at(2), "density_all_3");
  EXPECT_EQ(header.at(3), "density_all_2");
  EXPECT_EQ(header.at(10), "density_error_all");
  // As results of the first release have it.
  const Table stored{"", "", 1, false, false, {{"z", {}, {0}}, {"density", {"all", "all"}, {1, 1}}}};
  EXPECT_THAT(header_of(stored), ::testing::ElementsAre("z", "density_all", "density_all_2"));
}

TEST(Measurements, RefuseAStateThatIsNotTheirs) {
  const std::vector<Config> configs = assorted();
  const System system = build_system(configs[2], cpu());
  Session session(configs[2], system, cpu());
  std::vector<std::uint64_t> words = session.run_to(3).measurements.save();
  Measurements other(configs[0].stages[0], system, cpu());
  EXPECT_THROW(other.restore(words), InputError);
  EXPECT_THROW(session.measurements.restore(std::span(words).first(words.size() - 1)), InputError);
  words.push_back(0);
  EXPECT_THROW(session.measurements.restore(words), InputError);
}

/// The version, the unit, the number of sections, the drift and the start time.
constexpr int header_words = 7;

TEST(Measurements, FindTheirStatesByName) {
  // The two states have the same shape.
  const std::string fluid = "particles = 32\npacking_fraction = 0.2";
  const Config both = config_of(fluid, transport);
  const System system = build_system(both, cpu());
  Session session(both, system, cpu());
  const std::vector<std::uint64_t> expected = session.run_to(9).bits();
  std::vector<std::uint64_t> words = session.measurements.save();
  const auto second =
      std::ranges::find(words, bits_as<std::uint64_t>(std::array{'t', 'h', 'e', 'r', 'm', 'a', 'l', '_'}));
  ASSERT_NE(second, words.end());
  std::rotate(words.begin() + header_words, second - 1, words.end());
  session.measurements.restore(words);
  EXPECT_TRUE(session.bits() == expected);

  Session viscous(config_of(fluid, "measure.viscosity = {}"), system, cpu());
  Measurements other(config_of(fluid, "measure.thermal_conductivity = {}").stages[0], system, cpu());
  EXPECT_THROW(other.restore(viscous.run_to(9).measurements.save()), InputError);
}

TEST(Measurements, ContinueAStateOfVersion1OnTheScheduleOfItsStage) {
  const Config config = config_of("particles = 32\npacking_fraction = 0.2", "measure.rdf = { every = 1 }");
  const System system = build_system(config, cpu());
  Session unbroken(config, system, cpu());
  std::vector<std::uint64_t> words = unbroken.run_to(2.5).measurements.save();
  // It has no drift or start time, and no name or length before the state.
  words.erase(words.begin() + 3, words.begin() + header_words + 3);
  words[0] = 1;
  const auto device = cpu();
  Session continued(config, system, device, unbroken.engine.state());
  continued.measurements = Measurements(config.stages[0], kind_of(system, {}), system, device, 2.5);
  continued.measurements.restore(words);
  EXPECT_EQ(continued.measurements.next_time(), 3);
  EXPECT_TRUE(continued.run_to(6).bits() == unbroken.run_to(6).bits());
}

TEST(Measurements, RefuseWhatCannotBeMeasuredAndNameTheLine) {
  const std::string bulk = "particles = 32\npacking_fraction = 0.1\nstart = 'fcc'";
  const std::string disks = "particles = 36\npacking_fraction = 0.1\nstart = 'square'";
  for (const auto& [system, stage, cause] : std::vector<std::array<std::string, 3>>{
           {bulk, "measure.psi6 = {}", "two dimensions"},
           {disks, "measure.Q6 = {}", "three dimensions"},
           {disks, "measure.density_profile = { axis = 'z' }", "z"},
           {bulk, "measure.rdf = { bin_width = 1e-9 }", "bins"},
           {bulk, "measure.structure_factor = { bin_width = 1e-9 }", "bins"},
           {bulk, "measure.temperature_profile = { bin_width = 1e-9 }", "bins"},
           {bulk, "measure.viscosity = {}\nrestitution = 0.9", "equilibrium"},
           {bulk, "measure.thermal_conductivity = { first = 1, factor = 2 }", "evenly spaced"},
           {bulk, "measure.msd = {}\ncompress = { packing_fraction = 0.3 }", "after the compression"}}) {
    try {
      const Config config = config_of(system, stage);
      check_measurements(config, 0, build_system(config, cpu()));
      ADD_FAILURE() << stage << " was accepted";
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), ::testing::AllOf(HasSubstr("test.toml:7"), HasSubstr(cause)));
    }
  }
}

}  // namespace
}  // namespace carom
