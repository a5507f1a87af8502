#include "formats/size_parts.hpp"

#include <cmath>

#include "carom/system.hpp"

namespace carom {
namespace {

/// Without the quotes and the empty cells that a spreadsheet may add to a single column.
std::string_view lone_cell(std::string_view line) {
  line = line.substr(0, line.find_last_not_of(",;\" \t") + 1);
  return line.starts_with('"') ? line.substr(1) : line;
}

/// A title starts with a word that is no stand-in for a missing number, and is not a label and a value.
bool is_title(const LineReader& lines, const Fields& words) {
  const std::string line = lower_case(lone_cell(lines.line()));
  for (const char* measure : {"radius", "radii", "area", "volume"}) {
    if (line.find(measure) != std::string::npos && line.find("diameter") == std::string::npos)
      lines.fail("the title speaks of {}; say what the numbers are, as in {}", measure,
                 choice_advice("radius", "1"));
  }
  return !words.empty() && !parse_number(words[0]) && static_cast<unsigned char>(line[0]) >= 'a' &&
         line.size() > 3 && !(words.size() == 2 && parse_number(words[1]));
}

/// Whether the line could be two numbers that a comma separates. Nobody writes a number as 05.
bool may_be_two_cells(std::string_view line) {
  const auto comma = line.find(',');
  if (comma == std::string_view::npos || line.find_first_of("\";") != std::string_view::npos) return false;
  const std::string_view rest = line.substr(comma + 1);
  return !rest.empty() && rest[0] != ',' &&
         !(rest.size() > 1 && rest[0] == '0' && rest[1] >= '0' && rest[1] <= '9');
}

/// The sizes of a histogram, and the numbers of rows, all differ. The whole parts of a list's diameters
/// seldom do.
bool whole_parts_differ(std::vector<double> numbers) {
  for (double& number : numbers) number = std::floor(number);
  std::ranges::sort(numbers);
  return std::ranges::adjacent_find(numbers) == numbers.end();
}

}  // namespace

void append_diameter(SizeTable& table, const LineReader& lines, double diameter) {
  if (table.diameters.size() == max_particles) lines.fail("the limit is {} diameters", max_particles);
  table.diameters.push_back(diameter);
}

void read_bare_list(LineReader& lines, bool knows, SizeTable& table) {
  const std::string advice =
      "set sizes.reading to \"number\", \"volume\" or \"passing\" for a size and a share, or say "
      "which column is which, as in " +
      choice_advice("diameter", "2");
  bool may_be_table = !knows;
  Fields words;
  while (lines.next()) {
    split_words(lone_cell(lines.line()), words);
    if (table.diameters.empty() && is_title(lines, words)) {
      lines.pass_over("a title");
      continue;
    }
    if (words.empty() || is_comment(words[0])) continue;
    const bool has_separator =
        words[0].find_first_of(",;|") != std::string_view::npos && !parse_number(words[0]);
    if (words.size() > 1 || has_separator)
      lines.fail("expected one diameter, but found {}; {}", in_quotes(lines.line()), advice);
    append_diameter(table, lines, lines.positive(words[0], "the diameter"));
    may_be_table = may_be_table && may_be_two_cells(lines.line());
  }
  lines.check_thousands(' ');
  table.account.columns.push_back({"column 1", "diameter"});
  if (!may_be_table || table.diameters.empty()) return;
  if (whole_parts_differ(table.diameters)) {
    lines.fail_at(0,
                  "the commas may be decimal commas or may separate two columns; for one "
                  "diameter a line set sizes.reading = \"list\", and for a table {}",
                  advice);
  }
  table.account.warn(
      "the commas are taken as decimal commas; a first line 'diameter' or sizes.reading = \"list\" confirms "
      "it");
}

}  // namespace carom
