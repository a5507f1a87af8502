#include "setup/bond_list.hpp"

#include "base/interruption.hpp"
#include "formats/limits.hpp"

namespace carom {
namespace {

/// Ids are whole, so a comma separates them unless something else does.
std::string without_separators(std::string_view line) {
  const bool has_other = line.find_first_of(";\t|") != std::string_view::npos;
  std::string plain(line);
  std::ranges::replace_if(
      plain, [&](char c) { return (c == ',' && !has_other) || c == ';' || c == '|' || c == '"'; }, ' ');
  return plain;
}

}  // namespace

std::vector<std::array<std::uint32_t, 2>> read_bond_list(LineReader& lines, std::size_t particles) {
  std::vector<std::array<std::uint32_t, 2>> pairs;
  Fields cells;
  while (lines.next_content()) {
    allow_interruption(pairs.size() + 1);
    const std::string line = without_separators(lines.line());
    split_words(line, cells);
    if (cells.empty()) continue;
    // A title may hold one number, unless that could be half of a bond.
    const auto numbers =
        std::ranges::count_if(cells, [](auto cell) { return parse_number(cell).has_value(); });
    const bool is_title = numbers == 0 || (numbers == 1 && cells.size() > 2 && !parse_number(cells[0]));
    if (pairs.empty() && is_title && lines.line_number() <= max_title_lines) {
      lines.pass_over("a title or header");
      continue;
    }
    if (cells.size() != 2)
      lines.fail("expected the two ids of a bond, but found {}; a title may start with #",
                 in_quotes(lines.line()));
    std::array<std::uint32_t, 2>& pair = pairs.emplace_back();
    for (int end = 0; end < 2; ++end) {
      const std::int64_t id = lines.integer(cells[end], "the id");
      if (id < 0 || static_cast<std::size_t>(id) >= particles)
        lines.fail("there is no particle {}: ids run from 0 to {}", id, particles - 1);
      pair[end] = static_cast<std::uint32_t>(id);
    }
    if (pair[0] == pair[1]) lines.fail("particle {} is bonded to itself", pair[0]);
  }
  if (pairs.empty()) lines.fail_at(0, "the file lists no bonds; write the two ids of one on each line");
  return pairs;
}

}  // namespace carom
