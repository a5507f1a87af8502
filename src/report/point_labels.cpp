#include "report/point_labels.hpp"

#include <algorithm>
#include <cctype>

#include "formats/text.hpp"

namespace carom::report {
namespace {

/// Whether `key` has one value for each of `leader`'s.
bool follows(const std::vector<Json>& points, const std::string& key, const std::string& leader) {
  std::map<Json, Json> partners;
  return std::ranges::all_of(points, [&](const Json& point) {
    return partners.emplace(point.at(leader), point.at(key)).first->second == point.at(key);
  });
}

/// Its last two words, with any index between them, and without a section that says little.
std::string short_key(std::string key) {
  for (const std::string_view section : {"every_stage.", "system."}) {
    if (key.starts_with(section)) key.erase(0, section.size());
  }
  int words = 0;
  for (std::size_t at = key.size(); at-- > 1;) {
    const bool begins_word = key[at - 1] == '.' && std::isdigit(static_cast<unsigned char>(key[at])) == 0;
    if (begins_word && ++words == 2) return key.substr(at);
  }
  return key;
}

}  // namespace

PointLabels::PointLabels(const std::vector<Json>& points, const std::string& abscissa) {
  if (points.empty()) return;
  std::vector<std::string> told;
  if (!abscissa.empty()) told.push_back(abscissa);
  std::map<std::string, int> uses;
  for (const auto& item : points.front().items()) ++uses[short_key(item.key())];
  for (const auto& item : points.front().items()) {
    const std::string& key = item.key();
    if (std::ranges::any_of(told, [&](const std::string& leader) { return follows(points, key, leader); }))
      continue;
    told.push_back(key);
    keys_.emplace_back(key, uses[short_key(key)] == 1 ? short_key(key) : key);
  }
}

std::string PointLabels::of(const Json& point) const {
  std::vector<std::string> parts;
  parts.reserve(keys_.size());
  for (const auto& [key, shown] : keys_) parts.push_back(shown + " = " + text_of(point.at(key)));
  return joined(parts, ", ");
}

}  // namespace carom::report
