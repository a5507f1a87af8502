#include "formats/table_reader.hpp"

#include <algorithm>
#include <utility>

#include "base/interruption.hpp"
#include "formats/limits.hpp"

namespace carom {
namespace {

bool is_total(std::string_view cell) {
  if (cell.size() < 3 || cell.size() > 8 || cell[0] < 'A') return false;
  const std::string word = lower_case(cell.ends_with(':') ? cell.substr(0, cell.size() - 1) : cell);
  return word == "total" || word == "totals" || word == "sum" || word == "mean" || word == "average";
}

bool has_number(const Fields& row) {
  return std::any_of(row.begin(), row.end(), [](std::string_view cell) { return parse_number(cell); });
}

/// How a row of units marks a column that has none.
bool is_no_unit(std::string_view cell) { return cell.find_first_not_of("-%()[]") == std::string_view::npos; }

}  // namespace

bool TableReader::split(std::string_view line) {
  row_.clear();
  if (separator_ == ' ' && line.find('"') == std::string_view::npos) {
    split_words(line, row_);
    return true;
  }
  // Quotes only ever shorten the text, so the views into it stay valid.
  unquoted_.resize(line.size());
  char* start = unquoted_.data();
  char* end = start;
  bool quoted = false;
  for (std::size_t at = 0; at <= line.size(); ++at) {
    if (at == line.size() || (line[at] == separator_ && !quoted)) {
      if (separator_ != ' ' || start != end) row_.push_back(trim({start, end}));
      start = end;
    } else if (line[at] != '"' || (!quoted && !trim({start, end}).empty())) {
      *end++ = line[at];
    } else if (quoted && line.substr(at).starts_with("\"\"")) {
      *end++ = line[at++];
    } else {
      quoted = !quoted;
    }
  }
  return !quoted;
}

/// Between spaces, "Diameter (um)" is still one name.
void TableReader::join_units_to_names() {
  Fields names;
  for (const std::string_view word : row_) {
    if (!names.empty() && (word.starts_with('(') || word.starts_with('[') || word == "%")) {
      names.back() = {names.back().data(), word.data() + word.size()};
    } else {
      names.push_back(word);
    }
  }
  row_ = std::move(names);
}

bool TableReader::take_as_header(std::string_view line) {
  // YADE heads its text files with "#format x_y_z_r".
  const bool is_yade = line.starts_with("format ") && line.find("x_y_z") != std::string_view::npos;
  std::string spaced(line.substr(is_yade ? 7 : line.size()));
  std::ranges::replace(spaced, '_', ' ');
  if (is_yade) line = spaced;

  const char earlier_separator = separator_;
  for (const char candidate : {';', '\t', ',', '|', ' '}) {
    separator_ = candidate;
    split(line);
    if (has_number(row_)) break;
    if (row_.size() < 2 && candidate != ' ') continue;
    // In "Diameter, mm" the comma separates nothing.
    if (candidate == ',' && row_.size() == 2 && row_[1].size() > 1 && !length_unit(row_[1]).empty()) {
      row_.pop_back();
      separator_ = ' ';
    }
    if (candidate == ' ') join_units_to_names();
    // "Particle diameter (um)" is one column.
    const bool is_one_name = row_.size() > 1 && line.find_first_of("([") >= line.find_last_of("([") &&
                             line.find_first_of(")]") >= line.find_last_not_of(" \t\"");
    if (candidate == ' ' && is_one_name && is_header_(Columns::named({line}))) row_ = {trim(line)};
    if (is_header_(Columns::named(row_))) {
      width_ = row_.size();
      while (row_.back().empty()) row_.pop_back();
      columns_ = Columns::named(row_);
      return true;
    }
  }
  separator_ = earlier_separator;
  return false;
}

bool TableReader::find_header(HeaderTest is_header) {
  assume_header({}, ',');
  is_header_ = std::move(is_header);
  header_may_go_on_ = true;
  // Comments and titles may mention the names too, so they count only if the first row of numbers fits them.
  bool doubtful = false;
  for (int titles = 0; titles < max_title_lines && lines_.next(); ++titles) {
    const std::string_view line = lines_.whole_line();
    const bool commented = is_comment(lines_.line());
    if (take_as_header(line.substr(commented ? line.find_first_of("#`") + 1 : 0))) {
      doubtful = commented || (separator_ == ' ' && width_ > 1);
      if (!doubtful) return true;
    } else if (doubtful && !commented && split(line) && has_number(row_)) {
      doubtful = false;
      if (row_.size() != width_) continue;
      lines_.put_back();
      return true;
    }
  }
  return false;
}

void TableReader::assume_header(const Fields& names, char separator) {
  columns_ = Columns::named(names);
  width_ = names.size();
  separator_ = separator;
  header_may_go_on_ = held_ = false;
  sorted_.clear();
  next_sorted_ = 0;
}

void TableReader::split_current_line() {
  // Curly quotes that would break the row are part of a name.
  for (const std::string_view line : {lines_.whole_line(), lines_.line_as_saved()}) {
    if (split(line) && (row_.size() <= width_ || row_[width_].empty())) return;
  }
  if (split(lines_.whole_line())) return;
  const std::int64_t first_line = lines_.line_number();
  std::string joined(lines_.whole_line());
  do {
    if (joined.size() > 1 << 14 || !lines_.next()) lines_.fail_at(first_line, "a quote is not closed");
    (joined += ' ') += lines_.line();
  } while (!split(joined));
}

bool TableReader::next_row() {
  if (std::exchange(held_, false)) return true;
  if (!sorted_.empty()) return next_sorted_row();
  while (lines_.next_content()) {
    split_current_line();
    while (!row_.empty() && row_.back().empty()) row_.pop_back();
    if (row_.empty() ||
        is_total(*std::find_if(row_.begin(), row_.end(), [](auto cell) { return !cell.empty(); })))
      continue;
    if (header_may_go_on_ && !has_number(row_)) {
      // TrackMate repeats the names in two more spellings, and then gives the units.
      if (columns_.take_units(row_) || std::ranges::all_of(row_, is_no_unit) ||
          is_header_(Columns::named(row_))) {
        columns_.check(lines_);
        continue;
      }
    }
    header_may_go_on_ = false;
    if (row_.size() > width_ || (separator_ == ' ' && row_.size() != width_)) {
      lines_.fail("the row has {} columns and the header has {}{}", row_.size(), width_,
                  separator_ == ',' ? "; with decimal commas, separate the columns by semicolons" : "");
    }
    // A separator at the end of the header names no column, unless rows fill it.
    columns_.extend(row_.size());
    return true;
  }
  return false;
}

void TableReader::sort_rows(const std::function<double()>& key) {
  std::vector<SortedRow> rows;
  while (next_row()) rows.push_back({key(), lines_.line_number(), joined(row_, "\n") + '\n'});
  std::ranges::stable_sort(rows, {}, &SortedRow::key);
  sorted_ = std::move(rows);
}

bool TableReader::next_sorted_row() {
  if (next_sorted_ == sorted_.size()) return false;
  allow_interruption(next_sorted_);
  const SortedRow& sorted = sorted_[next_sorted_++];
  lines_.speak_of_line(sorted.line);
  row_.clear();
  for (std::string_view rest = sorted.cells; !rest.empty(); rest.remove_prefix(row_.back().size() + 1))
    row_.push_back(rest.substr(0, rest.find('\n')));
  return true;
}

}  // namespace carom
