#include "cli/facts.hpp"

#include <fmt/format.h>

#include "cli/summary_text.hpp"
#include "report/html.hpp"
#include "setup/config/sections.hpp"
#include "simulation/needs.hpp"

namespace carom::cli {
namespace {

using report::words;

std::string value_text(const Facts& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_boolean()) return value.get<bool>() ? "yes" : "no";
  if (value.is_number_float()) return fmt::format("{:.9g}", value.get<double>());
  if (value.is_null()) return "not given";
  if (value.is_primitive()) return value.dump();
  std::string text;
  for (const auto& item : value.items()) {
    if (!text.empty()) text += ", ";
    const std::string inner = value_text(item.value());
    text += value.is_object() ? words(item.key()) + " " : "";
    text += item.value().is_array() ? "[" + inner + "]" : inner;
  }
  return text;
}

/// A row a column, below one for each file.
std::string columns_text(const Facts& columns) {
  std::string text;
  std::string file;
  for (const Facts& column : columns) {
    if (const std::string own = column.value("file", ""); own != file)
      text += text_row("columns of", file = own);
    text +=
        text_row("column", fmt::format("{} -> {}", value_text(column["name"]), value_text(column["use"])));
  }
  return text;
}

Facts pair_facts(const PairPotential& pair, const SystemOutline& outline) {
  const auto name = [&](std::int32_t species) {
    return species == PairPotential::any_species ? Facts("any") : Facts(outline.species.at(species).name);
  };
  Facts steps = Facts::array();
  for (const Step& step : pair.steps)
    steps.push_back({step.distance, pair.is_wet ? -step.energy : step.energy});
  return {{"species", Facts::array({name(pair.first), name(pair.second)})},
          {"core", pair.core},
          {pair.is_wet ? "bridge" : "steps", pair.is_wet ? steps[0] : steps}};
}

}  // namespace

Facts box_facts(const Box& box) {
  Facts facts{{"dimensions", box.dimensions}};
  for (int axis = 0; axis < box.dimensions; ++axis) {
    facts["box"].push_back(box.length[axis]);
    facts["boundary"].push_back(box.walled[axis] ? "wall" : "periodic");
  }
  if (box.tilt.any()) facts["tilt"] = {{"xy", box.tilt.xy}, {"xz", box.tilt.xz}, {"yz", box.tilt.yz}};
  if (const Container& container = box.container; container.exists()) {
    facts["container"] = {{"shape", container.shape == Shape::sphere ? "sphere" : "cylinder"},
                          {"diameter", container.diameter}};
    if (container.shape == Shape::cylinder) facts["container"]["axis"] = axis_words[container.axis];
  }
  return facts;
}

Facts system_facts(const SystemOutline& outline) {
  Facts facts{{"particles", outline.particles}};
  facts.update(box_facts(outline.box));
  facts["packing_fraction"] = outline.packing_fraction;
  facts["number_density"] = static_cast<double>(outline.particles) / outline.box.volume();
  facts["smallest_diameter"] = outline.smallest_diameter;
  facts["largest_diameter"] = outline.largest_diameter;
  for (const SystemOutline::Species& species : outline.species) {
    facts["species"].push_back({{"name", species.name},
                                {"count", species.count},
                                {"mean_diameter", species.mean_diameter},
                                {"mean_mass", species.mean_mass}});
  }
  for (std::size_t k = 0; k < std::min(outline.materials.size(), outline.species.size()); ++k) {
    if (outline.materials[k].fixed) facts["species"][k]["fixed"] = true;
  }
  if (!outline.obstacles.empty()) facts["obstacles"] = outline.obstacles.size();
  for (const PairPotential& pair : outline.pairs) facts["pairs"].push_back(pair_facts(pair, outline));
  if (outline.bonds > 0) facts["bonds"] = outline.bonds;
  if (outline.range > 0) facts["range"] = outline.range;
  if (const auto& slab = outline.slab) {
    facts["slab"] = {{"axis", axis_words[slab->axis]},
                     {"thickness", slab->thickness},
                     {"packing_fraction", slab->packing_fraction},
                     {"particles_outside", slab->outside}};
  }
  return facts;
}

Facts column_facts(const std::string& file, const std::string& name, const std::string& use) {
  Facts facts{{"name", name}, {"use", use}};
  if (!file.empty()) facts["file"] = file;
  return facts;
}

std::string facts_text(const Facts& facts) {
  constexpr std::string_view bytes = "_bytes";
  std::string text;
  for (const auto& item : facts.items()) {
    const std::string& key = item.key();
    const Facts& value = item.value();
    if (key.ends_with(bytes)) {
      text += text_row(words(key.substr(0, key.size() - bytes.size())), size_text(value.get<double>()));
    } else if (key == "columns") {
      text += columns_text(value);
    } else if (value.is_array() && (value.empty() || value.front().is_object())) {
      for (const Facts& entry : value) text += text_row(words(key), value_text(entry));
    } else {
      text += text_row(words(key), value_text(value));
    }
  }
  return text;
}

std::string facts_json(const Facts& facts) {
  return facts.dump(2, ' ', false, Facts::error_handler_t::replace) + "\n";
}

}  // namespace carom::cli
