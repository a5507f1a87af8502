#include "formats/dynamo/config_file.hpp"

#include <numeric>

#include "base/interruption.hpp"

namespace carom::dynamo {
namespace {

constexpr int deepest_union = 32;

Ids ids_from(std::uint32_t first, std::size_t count) {
  Ids ids(count);
  std::iota(ids.begin(), ids.end(), first);
  return ids;
}

void sort_ids(Ids& ids) {
  std::sort(ids.begin(), ids.end());
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
}

/// The range, or else the members of a union and of the unions in it.
void collect_members(const ConfigFile& file, Node range, std::vector<Node>& members, int depth = 0) {
  if (file.type(range) != "Union") return members.push_back(range);
  if (depth == deepest_union) file.fail(range, "the limit is {} unions within one another", deepest_union);
  for (const Node member : range.children(range.name())) collect_members(file, member, members, depth + 1);
}

Ids ids_of_range(const ConfigFile& file, Node range) {
  const std::size_t count = file.particles().size();
  std::vector<Node> members;
  collect_members(file, range, members);
  Ids ids;
  for (const Node member : members) {
    allow_interruption();
    const std::string_view type = file.type(member);
    if (type == "All") return ids_from(0, count);
    if (type == "Ranged") {
      const std::uint32_t start = file.id(member, "Start");
      const std::uint32_t end = file.whole(member, "End", start, count - 1);
      for (std::uint32_t id = start; id <= end; ++id) ids.push_back(id);
    } else if (type == "List") {
      for (const Node entry : member.children("ID")) ids.push_back(file.id(entry, "val"));
    } else if (type != "None") {
      file.fail(member, "there is no IDRange of the type {}", in_quotes(type));
    }
    if (ids.size() > 2 * count) sort_ids(ids);
  }
  if (members.size() > 1 || (members.size() == 1 && file.type(members[0]) == "List")) sort_ids(ids);
  return ids;
}

void visit_chains(const ConfigFile& file, Node range, const BlockVisitor& visit) {
  const std::string_view type = file.type(range);
  const std::size_t count = file.particles().size();
  const std::uint32_t start = file.id(range, "Start");
  const std::uint32_t end = file.whole(range, "End", start, count - 1);
  const std::uint32_t length = file.whole(range, "Interval", 1, count);
  if ((end - start + 1) % length != 0)
    file.fail(range, "the particles {} to {} do not make whole chains of {}", start, end, length);
  for (std::uint32_t head = start; head <= end; head += length) {
    const std::uint32_t tail = head + length - 1;
    if (type == "IntraChains") {
      const Ids chain = ids_from(head, length);
      visit(chain, chain);
    }
    if (type == "Chains" || type == "Rings") {
      for (std::uint32_t id = head; id < tail; ++id) visit({id}, {id + 1});
    }
    if (type == "ChainEnds" || type == "Rings") visit({head}, {tail});
  }
}

}  // namespace

Ids ids_in(const ConfigFile& file, Node owner) { return ids_of_range(file, file.child(owner, "IDRange")); }

void for_each_block(const ConfigFile& file, Node owner, const BlockVisitor& visit_block,
                    const std::function<void(const Ids&)>& visit_selves) {
  std::vector<Node> members;
  collect_members(file, file.child(owner, "IDPairRange"), members);
  for (const Node range : members) {
    allow_interruption();
    const std::string_view type = file.type(range);
    if (type == "All" || type == "Single") {
      const Ids ids = type == "All" ? ids_from(0, file.particles().size()) : ids_in(file, range);
      visit_block(ids, ids);
    } else if (type == "Pair") {
      const Node second = file.child(range, "IDRange").next_sibling("IDRange");
      if (!second) file.fail(range, "an IDPairRange of the type 'Pair' needs two IDRanges");
      visit_block(ids_in(file, range), ids_of_range(file, second));
    } else if (type == "Self") {
      visit_selves(ids_in(file, range));
    } else if (type == "List") {
      for (const Node pair : range.children("IDPair"))
        visit_block({file.id(pair, "ID1")}, {file.id(pair, "ID2")});
    } else if (type == "Chains" || type == "Rings" || type == "ChainEnds" || type == "IntraChains") {
      visit_chains(file, range, visit_block);
    } else if (type != "None") {
      file.fail(range, "there is no IDPairRange of the type {}", in_quotes(type));
    }
  }
}

}  // namespace carom::dynamo
