#include <fmt/format.h>

#include <numeric>

#include "carom/errors.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/facts.hpp"
#include "cli/file_flags.hpp"
#include "cli/summary_text.hpp"
#include "engine/captures.hpp"
#include "formats/frame_reader.hpp"
#include "io/layout.hpp"
#include "io/result_reader.hpp"
#include "measure/interacting.hpp"
#include "report/stage_lead.hpp"
#include "setup/geometry.hpp"
#include "setup/size_distribution.hpp"

namespace carom::cli {
namespace {

/// The limits of the bonds, and the pairs that the file lists as captured.
Facts shell_facts(const System& system) {
  Facts facts = Facts::object();
  const Interactions& interactions = system.interactions;
  double shortest = never;
  double longest = 0;
  for (const Bond& bond : interactions.bonds) {
    shortest = std::min(shortest, bond.shortest);
    longest = std::max(longest, bond.longest);
  }
  if (longest > 0) facts["bond_limits"] = {shortest, longest};
  if (!interactions.captures) return facts;
  const ShellTable table(system);
  const std::size_t bridges = bridges_of(system, table).size();
  if (interactions.is_wet()) facts["bridges"] = bridges;
  if (interactions.is_wet() && !measure::has_steps(interactions.pairs)) return facts;
  double energy = 0;
  for (const PairEnergy share : pair_energies_of(*interactions.captures, table)) energy += share.value;
  facts["captured_pairs"] = interactions.captures->size() - bridges;
  facts["total_pair_energy"] = energy;
  return facts;
}

Facts result_facts(const ResultReader& result, const Summary& summary) {
  const std::size_t frames = result.frame_count();
  Facts facts{{"format", "Carom result"}, {"version", result.version()}, {"frames", frames}};
  if (frames > 0) {
    const StoredFrame last = result.frame(frames - 1);
    facts["time"] = last.time;
    facts.update(system_facts(outline_of(last.system)));
    facts.update(shell_facts(last.system));
  }
  facts["measurements"] = Facts::array();
  for (const StageSummary& stage : summary.stages) {
    std::vector<std::string> names = result.measurement_names(stage.name);
    if (result.event_count(stage.name)) names.emplace_back(layout::collision_log);
    for (const std::string& name : names) {
      facts["measurements"].push_back({{"stage", stage.name}, {"name", name}});
    }
  }
  return facts;
}

/// Of a frame that lacks its box or its sizes, and so makes no system by itself.
Facts partial_facts(const Frame& frame) {
  Facts facts{{"particles", frame.size()}};
  facts.update(box_facts({frame.box.dimensions, frame.box.length, frame.box.walled}));
  if (!frame.has_box()) facts["box"] = nullptr;
  facts["packing_fraction"] = nullptr;
  const bool sized = !frame.radius.empty();
  facts["smallest_diameter"] = sized ? Facts(2 * std::ranges::min(frame.radius)) : Facts();
  facts["largest_diameter"] = sized ? Facts(2 * std::ranges::max(frame.radius)) : Facts();
  std::vector<std::size_t> counts(frame.species_names.size());
  for (const std::int32_t species : frame.species) ++counts[species];
  for (std::size_t species = 0; species < counts.size(); ++species) {
    facts["species"].push_back({{"name", frame.species_names[species]}, {"count", counts[species]}});
  }
  return facts;
}

/// Logs the account's notes and warnings, and returns its columns.
Facts account_facts(const std::string& file, const Account& account) {
  for (const std::string& note : account.notes) log(LogLevel::info, file + ": " + note);
  for (const std::string& warning : account.warnings) log(LogLevel::warning, file + ": " + warning);
  Facts columns = Facts::array();
  for (const auto& [name, use] : account.columns) columns.push_back(column_facts("", name, use));
  return columns;
}

Facts size_table_facts(const std::string& file, const SizeTable& table) {
  const std::vector<double>& list = table.diameters;
  Facts facts{{"format", "size table"}, {"reading", reading_words[static_cast<int>(table.reading)]}};
  facts["particles"] = table.particles ? Facts(*table.particles) : Facts();
  facts["smallest_diameter"] = list.empty() ? table.classes.front().low : std::ranges::min(list);
  facts["largest_diameter"] = list.empty() ? table.classes.back().high : std::ranges::max(list);
  facts["mean_diameter"] = list.empty()
                               ? SizeDistribution(table.classes, table.by_volume() ? 3 : 0).moment(1)
                               : std::reduce(list.begin(), list.end()) / static_cast<double>(list.size());
  facts["columns"] = account_facts(file, table.account);
  return facts;
}

/// What the file holds besides its particles and pair potentials.
Facts rule_facts(const Frame& frame) {
  Facts facts = Facts::object();
  const Interactions& interactions = frame.interactions;
  if (!interactions.bonds.empty()) facts["bonds"] = interactions.bonds.size();
  std::map<std::int64_t, std::size_t> counts;
  for (const std::int64_t type : frame.bond_types) ++counts[type];
  for (const auto& [type, count] : counts) facts["bond_types"].push_back({{"type", type}, {"count", count}});
  for (const StageSetting& setting : frame.stage_settings)
    facts["stage_keys"].push_back({{"for", setting.what}, {"add", setting.keys}});
  return facts;
}

Facts start_file_facts(const std::string& file, const FileKeys& keys) {
  FrameReader reader(file, keys);
  const std::int64_t frames = reader.count();
  Frame frame = reader.frame(frames > 0 ? frames - 1 : -1);
  Facts facts{{"format", reader.format()}, {"frames", frames}};
  if (frame.dropped_depth) frame.account.notes.emplace_back(thin_box_note);
  if (frame.radius.empty() && !frame.size_doubt.empty()) frame.account.warnings.push_back(frame.size_doubt);
  if (!frame.velocity_doubt.empty())
    frame.account.warnings.push_back(frame.velocity_doubt + ", which a config can give");
  const Facts given{{"has_velocities", !frame.velocity.empty()},
                    {"has_masses", !frame.mass.empty()},
                    {"columns", account_facts(file, frame.account)}};
  const Facts rules = rule_facts(frame);
  const bool has_boundary = frame.boundary_known && std::ranges::count(frame.open, true) == 0;
  if (frame.has_box() && !frame.radius.empty()) {
    const System system = to_system(std::move(frame), file);
    facts.update(system_facts(outline_of(system)));
    facts.update(shell_facts(system));
    facts["worst_overlap"] =
        std::max(worst_pair_overlap(system, 0).relative, worst_wall_overlap(system).relative);
  } else {
    facts.update(partial_facts(frame));
  }
  if (!has_boundary) facts["boundary"] = nullptr;
  facts.update(rules);
  facts.update(given);
  return facts;
}

/// A file is a start if it can be one, unless the flags are those of a size table.
Facts text_file_facts(const std::string& file, const FileFlags& flags) {
  if (!flags.are_for_sizes()) {
    const FileKeys keys = flags.keys(particle_quantities);
    try {
      return start_file_facts(file, keys);
    } catch (const InputError&) {
      if (!flags.may_be_for_sizes() || !holds_only_sizes(file, keys.columns)) throw;
    }
  }
  return size_table_facts(file, read_size_table(file, flags.reading(), flags.keys(size_quantities).columns));
}

}  // namespace

int info_command(const Parse& parse) {
  std::string file;
  FileFlags file_flags;
  bool json = false;
  parse({{"FILE", "A result, finished or not, a start file or a size table", &file, "", true},
         file_flags.column_option(),
         file_flags.atom_style_option(),
         file_flags.reading_option(),
         {"--json", "Print it as JSON", &json}});

  if (!looks_like_result(file)) {
    const Facts facts = text_file_facts(file, file_flags);
    fmt::print("{}", json ? facts_json(facts) : file + "\n" + facts_text(facts));
    return exit_done;
  }
  file_flags.refuse_for_result(file);
  const ResultReader result(file);
  const Summary summary = result.summary();
  Facts facts = result_facts(result, summary);
  if (json) {
    facts.update(Facts::parse(to_json(summary)));
    facts["config"] = result.config();
    fmt::print("{}", facts_json(facts));
  } else {
    fmt::print("{}\n{}\n{}", file, facts_text(facts), summary_text(summary, report::config_of(result), file));
  }
  return exit_done;
}

}  // namespace carom::cli
