#include "formats/diameter_list.hpp"

#include "carom/system.hpp"
#include "formats/limits.hpp"
#include "formats/table_reader.hpp"

namespace carom {
namespace {

void append(std::vector<double>& diameters, const LineReader& lines, double diameter) {
  if (diameters.size() == max_particles) lines.fail("the limit is {} diameters", max_particles);
  diameters.push_back(diameter);
}

std::vector<double> read_column(TableReader& table) {
  LineReader& lines = table.lines();
  const Columns& columns = table.columns();
  columns.check(lines);
  if (columns.has(Role::weight))
    lines.fail("this looks like a histogram; list one diameter for each particle");
  const bool diameters_given = columns.has(Role::diameter);
  if (!diameters_given && !columns.has(Role::radius)) {
    lines.fail("the sizes may be radii or diameters: name the column 'radius' or 'diameter'");
  }
  std::vector<double> diameters;
  while (table.next_row()) {
    append(diameters, lines,
           diameters_given ? lines.positive(columns.in(table.row(), Role::diameter), "the diameter")
                           : 2 * lines.positive(columns.in(table.row(), Role::radius), "the radius"));
  }
  return diameters;
}

/// Without the quotes and the empty cells that a spreadsheet may add to a single column.
std::string_view lone_cell(std::string_view line) {
  line = line.substr(0, line.find_last_not_of(",;\" \t") + 1);
  return line.starts_with('"') ? line.substr(1) : line;
}

/// A title starts with a word that is no stand-in for a missing number, and is not a label and a value.
bool is_title(const LineReader& lines, const Fields& words) {
  const std::string line = lower_case(lone_cell(lines.line()));
  if (line.find("radius") != std::string::npos || line.find("radii") != std::string::npos) {
    lines.fail("the title speaks of radii; head the numbers with a line that says 'radius' or 'diameter'");
  }
  return !words.empty() && !parse_number(words[0]) && static_cast<unsigned char>(line[0]) >= 'a' &&
         line.size() > 3 && !(words.size() == 2 && parse_number(words[1]));
}

std::vector<double> read_bare_list(LineReader& lines) {
  std::vector<double> diameters;
  Fields words;
  while (lines.next()) {
    split_words(lone_cell(lines.line()), words);
    if ((diameters.empty() && is_title(lines, words)) || words.empty() || is_comment(words[0])) continue;
    if (words.size() > 1) {
      lines.fail("expected one diameter, but found {}; a table needs a column headed 'diameter' or 'radius'",
                 in_quotes(lines.line()));
    }
    append(diameters, lines, lines.positive(words[0], "the diameter"));
  }
  return diameters;
}

}  // namespace

std::vector<double> read_diameters(std::unique_ptr<std::istream> stream, const std::filesystem::path& name) {
  LineReader lines(std::move(stream), name.string());
  TableReader table(lines);
  const bool has_header = table.find_header([](const Columns& names) {
    return names.has(Role::diameter) || names.has(Role::radius) || names.has(Role::size);
  });
  if (!has_header) lines.rewind();
  std::vector<double> diameters = has_header ? read_column(table) : read_bare_list(lines);
  if (diameters.empty()) lines.fail_at(0, "the file lists no diameters");
  return diameters;
}

std::vector<double> read_diameters(const std::filesystem::path& path) {
  return read_diameters(open_input(path, max_file_bytes), path);
}

}  // namespace carom
