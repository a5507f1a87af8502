#include "formats/dynamo/parts.hpp"

#include "carom/system.hpp"
#include "formats/limits.hpp"

namespace carom::dynamo {
namespace {

/// A number that DynamO would also let differ from particle to particle.
double uniform_value(const ConfigFile& file, Node node, const char* attribute) {
  if (!file.particles()[0].attribute(node.attribute(attribute).value()).empty())
    file.lacks(node, fmt::format("a {} for each particle", attribute));
  return file.real(node, attribute);
}

void read_well(ConfigFile& file, Rule& rule, double depth) {
  rule.length = file.quantity(rule.node, "Diameter");
  const double lambda = uniform_value(file, rule.node, "Lambda");
  if (lambda < 1) file.fail(rule.node, "Lambda is {}, and must be at least 1", lambda);
  rule.steps = {{lambda, -depth}};
}

void read_letters(const ConfigFile& file, Rule& rule) {
  const auto letter = [&](Node node, const char* name) { return file.whole(node, name, 0, max_species - 1); };
  const Node sequence = file.child(rule.node, "Sequence");
  for (const Node element : sequence.children("Element")) {
    const std::size_t place = rule.letters.size();
    if (file.whole(element, "seqID", 0, max_particles) != place)
      file.fail(element, "the sequence is out of order: seqID should be {}", place);
    rule.letters.push_back(letter(element, "Letter"));
  }
  if (rule.letters.empty()) file.fail(sequence, "the sequence has no letters");
  for (const Node word : file.child(rule.node, "Alphabet").children("Word"))
    rule.depths[std::minmax({letter(word, "Letter1"), letter(word, "Letter2")})] = file.real(word, "Depth");
}

void read_steps(ConfigFile& file, Rule& rule) {
  const Node potential = file.child(rule.node, "Potential");
  if (file.type(potential) != "Stepped") {
    file.fail(potential,
              "{} has a potential of the type {}; list up to {} steps in one of the type 'Stepped'",
              title(rule.node), in_quotes(file.type(potential)), max_steps);
  }
  if (file.text(potential, "Direction") != "Left")
    file.lacks(rule.node, "a stepped bond (a Direction other than 'Left')");
  rule.length = file.quantity(rule.node, "LengthScale");
  const double unit = uniform_value(file, rule.node, "EnergyScale");
  rule.core = 0;
  for (const Node step : potential.children("Step")) {
    const double distance = file.positive(step, "R");
    // DynamO writes a core as a step of 1e300.
    if (parse_number(file.text(step, "E")).value_or(0) > largest_magnitude) {
      rule.core = std::max(rule.core, distance);
    } else {
      rule.steps.push_back({distance, unit * file.real(step, "E")});
    }
  }
  std::erase_if(rule.steps, [&](const Step& step) { return step.distance <= rule.core; });
  if (rule.steps.size() > max_steps)
    file.fail(potential, "the potential has {} steps, and the limit is {}", rule.steps.size(), max_steps);
  std::sort(rule.steps.begin(), rule.steps.end(), [](Step a, Step b) { return a.distance < b.distance; });
  for (std::size_t k = 1; k < rule.steps.size(); ++k) {
    if (rule.steps[k].distance == rule.steps[k - 1].distance)
      file.fail(potential, "the potential has two steps at R = {}", rule.steps[k].distance);
  }
}

Rule read_rule(ConfigFile& file, Node node) {
  Rule rule;
  rule.node = node;
  const std::string_view type = file.type(node);
  if (type == "HardSphere") {
    rule.length = file.quantity(node, "Diameter");
  } else if (type == "SquareWell") {
    read_well(file, rule, uniform_value(file, node, "WellDepth"));
  } else if (type == "ThinThread") {
    read_well(file, rule, uniform_value(file, node, "WellDepth"));
    if (rule.steps[0].energy > 0) file.lacks(node, "a bridge that repels (a WellDepth below 0)");
    rule.is_wet = true;
  } else if (type == "SquareWellSeq") {
    read_well(file, rule, 0);
    read_letters(file, rule);
  } else if (type == "SquareBond") {
    read_well(file, rule, 0);
    if (rule.steps[0].distance == 1) file.lacks(node, "rigid bonds (Lambda is 1)");
    rule.is_bond = true;
  } else if (type == "Stepped") {
    read_steps(file, rule);
  } else if (type == "Null") {
    rule.core = 0;
  } else {
    file.lacks(node, "the type " + in_quotes(type));
  }
  // For DynamO, 1 is smooth.
  rule.tangential_restitution = -file.real_or(node, "TangentialElasticity", 1);
  if (std::abs(rule.tangential_restitution) > 1) file.fail(node, "TangentialElasticity must be from -1 to 1");
  if (!node.attribute("Elasticity").empty()) rule.elasticity = uniform_value(file, node, "Elasticity");
  if (rule.elasticity < 0 || rule.elasticity > 1)
    file.fail(node, "Elasticity is {}, and must be from 0 to 1", rule.elasticity);
  if (rule.is_bond && rule.elasticity != 1) file.lacks(node, "inelastic bonds (an Elasticity below 1)");
  return rule;
}

}  // namespace

std::vector<Step> Rule::steps_of(std::size_t a, std::size_t b) const {
  std::vector<Step> own = steps;
  if (!letters.empty()) {
    const auto depth = depths.find(std::minmax({letters[a % letters.size()], letters[b % letters.size()]}));
    if (depth != depths.end()) own[0].energy = -depth->second;
  }
  if (own.size() == 1 && (own[0].energy == 0 || own[0].distance == core)) own.clear();
  return own;
}

std::vector<Rule> read_rules(ConfigFile& file) {
  std::vector<Rule> rules;
  for (const Node node : file.child(file.simulation(), "Interactions").children("Interaction"))
    rules.push_back(read_rule(file, node));
  return rules;
}

}  // namespace carom::dynamo
