#include "formats/dynamo/parts.hpp"

#include <bitset>

#include "formats/limits.hpp"

namespace carom::dynamo {

Kinds::Kinds(const ConfigFile& file, const std::vector<Rule>& rules, const std::vector<std::int32_t>& genus)
    : kinds_(std::ranges::max(genus) + 1), kind_of_(genus) {
  for (const std::int32_t own : genus) {
    kinds_[own].genus = own;
    ++kinds_[own].count;
  }
  for (const Rule& rule : rules) {
    if (rule.is_bond) continue;
    const auto split_off = [&](const Ids& ids) { split(file, rule, ids); };
    const auto split_both = [&](const Ids& some, const Ids& others) {
      split_off(some);
      split_off(others);
    };
    for_each_block(file, rule.node, split_both, split_off);
    split_by_letters(file, rule);
  }
  sort();
  table_.resize(kinds_.size() * kinds_.size());
  own_.resize(kinds_.size());
  for (const Rule& rule : rules) {
    if (!rule.is_bond) enter(file, rule);
  }
}

void Kinds::split(const ConfigFile& file, const Rule& rule, const Ids& ids) {
  std::vector<std::uint32_t> inside(kinds_.size());
  for (const std::uint32_t id : ids) ++inside[kind_of_[id]];
  std::vector<std::size_t> becomes(kinds_.size());
  for (std::size_t kind = 0; kind < inside.size(); ++kind) {
    const bool is_split = inside[kind] > 0 && inside[kind] < kinds_[kind].count;
    becomes[kind] = is_split ? kinds_.size() : kind;
    if (!is_split) continue;
    kinds_[kind].count -= inside[kind];
    kinds_.push_back({0, inside[kind], kinds_[kind].genus});
  }
  if (kinds_.size() > max_species) {
    file.fail(rule.node, "{} singles out so many particles that it would take over the limit of {} species",
              title(rule.node), max_species);
  }
  for (const std::uint32_t id : ids) kind_of_[id] = static_cast<std::int32_t>(becomes[kind_of_[id]]);
}

void Kinds::split_by_letters(const ConfigFile& file, const Rule& rule) {
  if (rule.letters.empty()) return;
  // A letter matters only where the rule applies.
  std::vector<bool> is_covered(kind_of_.size());
  const auto cover = [&](const Ids& some, const Ids& others) {
    for (const std::uint32_t id : some) is_covered[id] = true;
    for (const std::uint32_t id : others) is_covered[id] = true;
  };
  for_each_block(file, rule.node, cover, [](const Ids&) {});
  std::map<std::uint32_t, Ids> by_letter;
  for (std::uint32_t id = 0; id < kind_of_.size(); ++id) {
    if (is_covered[id]) by_letter[rule.letters[id % rule.letters.size()]].push_back(id);
  }
  for (const auto& entry : by_letter) split(file, rule, entry.second);
}

void Kinds::sort() {
  for (auto id = static_cast<std::uint32_t>(kind_of_.size()); id-- > 0;) kinds_[kind_of_[id]].example = id;
  std::vector<std::int32_t> rank(kinds_.size());
  std::sort(kinds_.begin(), kinds_.end(), [](const Kind& a, const Kind& b) {
    return std::pair(a.genus, a.example) < std::pair(b.genus, b.example);
  });
  for (std::size_t place = 0; place < kinds_.size(); ++place)
    rank[kind_of_[kinds_[place].example]] = static_cast<std::int32_t>(place);
  for (std::int32_t& kind : kind_of_) kind = rank[kind];
}

std::vector<std::size_t> Kinds::among(const Ids& ids) const {
  std::bitset<max_species> seen;
  std::vector<std::size_t> found;
  for (const std::uint32_t id : ids) {
    if (!seen[kind_of_[id]]) found.push_back(kind_of_[id]);
    seen[kind_of_[id]] = true;
  }
  return found;
}

void Kinds::enter(const ConfigFile& file, const Rule& rule) {
  const auto claim = [&](const Rule*& entry) {
    if (entry == nullptr) entry = &rule;
  };
  const auto claim_pairs = [&](const Ids& some, const Ids& others) {
    const std::vector<std::size_t> other_kinds = among(others);
    for (const std::size_t a : among(some)) {
      for (const std::size_t b : other_kinds) {
        claim(table_[a * kinds_.size() + b]);
        claim(table_[b * kinds_.size() + a]);
        if (a == b) claim(own_[a]);
      }
    }
  };
  for_each_block(file, rule.node, claim_pairs, [&](const Ids& ids) {
    for (const std::size_t kind : among(ids)) claim(own_[kind]);
  });
}

}  // namespace carom::dynamo
