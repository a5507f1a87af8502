#include "formats/dynamo/config_file.hpp"

#include <utility>

#include "base/interruption.hpp"
#include "formats/limits.hpp"

namespace carom::dynamo {

ConfigFile::ConfigFile(LineReader& lines) : lines_(lines), text_(lines.whole_text(max_xml_bytes)) {
  // The parser writes over the text, line ends included, and has no limit on nesting.
  int depth = 0;
  for (std::ptrdiff_t at = 0; at < std::ssize(text_); ++at) {
    allow_interruption(at);
    const char next = text_[at + 1];
    if (text_[at] == '\n' || (text_[at] == '\r' && next != '\n')) line_starts_.push_back(at + 1);
    if (text_[at] == '/' && next == '>') depth = std::max(depth - 1, 0);
    if (text_[at] == '<' && next != '?' && next != '!')
      depth = next == '/' ? std::max(depth - 1, 0) : depth + 1;
    if (depth > max_xml_nesting)
      lines.fail_at(line_at(at), "elements are nested deeper than the limit of {}", max_xml_nesting);
  }
  const pugi::xml_parse_result parsed = document_.load_buffer_inplace(text_.data(), text_.size());
  if (!parsed) {
    lines.fail_at(line_at(parsed.offset), "the XML is damaged or cut short: {}",
                  lower_case(parsed.description()));
  }
  const Node root = document_.document_element();
  if (root.name() != std::string_view("DynamOconfig")) {
    fail(root, "this XML file is not a DynamO config: it holds {}, and not 'DynamOconfig'",
         in_quotes(root.name()));
  }
  simulation_ = child(root, "Simulation");
  const Node data = child(root, "ParticleData");
  for (const Node particle : data.children("Pt")) particles_.push_back(particle);
  if (particles_.empty()) fail(data, "there are no particles");
}

std::int64_t ConfigFile::line_at(std::ptrdiff_t offset) const {
  return 1 + (std::upper_bound(line_starts_.begin(), line_starts_.end(), offset) - line_starts_.begin());
}

Node ConfigFile::child(Node parent, const char* name) const {
  const Node found = parent.child(name);
  if (!found && !parent.attribute("Range").empty())
    fail(parent,
         "{} has DynamO's older syntax, the attribute Range; write it as an element, such as <{} "
         "Type=\"All\"/>",
         title(parent), name);
  if (!found) fail(parent, "{} lacks the element {}", title(parent), name);
  return found;
}

std::string_view ConfigFile::text(Node node, const char* attribute) const {
  const pugi::xml_attribute found = node.attribute(attribute);
  if (!found) fail(node, "{} lacks the attribute {}", title(node), printable(attribute));
  return trim(found.value());
}

std::string_view ConfigFile::number_text(Node node, const char* attribute) const {
  lines_.speak_of_line(line_of(node));
  return text(node, attribute);
}

double ConfigFile::real(Node node, const char* attribute) const {
  return lines_.real(number_text(node, attribute), attribute);
}

double ConfigFile::real_or(Node node, const char* attribute, double otherwise) const {
  return node.attribute(attribute).empty() ? otherwise : real(node, attribute);
}

double ConfigFile::positive(Node node, const char* attribute) const {
  return lines_.positive(number_text(node, attribute), attribute);
}

std::uint32_t ConfigFile::whole(Node node, const char* attribute, std::size_t least, std::size_t most) const {
  const std::int64_t value = lines_.integer(number_text(node, attribute), attribute);
  if (std::cmp_less(value, least) || std::cmp_greater(value, most))
    fail(node, "{} is {}, and must be from {} to {}", attribute, value, least, most);
  return static_cast<std::uint32_t>(value);
}

std::uint32_t ConfigFile::id(Node node, const char* attribute) const {
  return whole(node, attribute, 0, particles_.size() - 1);
}

Vec3 ConfigFile::vector(Node node) const { return {real(node, "x"), real(node, "y"), real(node, "z")}; }

Quantity ConfigFile::quantity(Node node, const char* attribute) {
  const std::string name(text(node, attribute));
  const Node declared = simulation_.parent().child("Properties");
  if (!declared.find_child_by_attribute("Property", "Name", name.c_str()) || !is_printable_name(name))
    return {positive(node, attribute)};
  std::vector<double>& values = properties_[name];
  while (values.size() < particles_.size()) {
    allow_interruption(values.size());
    values.push_back(positive(particles_[values.size()], name.c_str()));
  }
  return {0, &values};
}

void ConfigFile::lacks(Node node, std::string_view what) const {
  fail(node, "{} has {}, which Carom cannot represent", title(node), what);
}

std::string title(Node node) {
  const pugi::xml_attribute name = node.attribute("Name");
  return fmt::format("the {} {}", printable(node.name()), name.empty() ? "element" : in_quotes(name.value()));
}

}  // namespace carom::dynamo
