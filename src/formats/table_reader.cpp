#include "formats/table_reader.hpp"

#include <utility>

#include "formats/limits.hpp"

namespace carom {
namespace {

bool is_text(std::string_view cell) { return !cell.empty() && !parse_number(cell); }
bool starts_as_number(std::string_view cell) { return cell.substr(0, 1).find_first_of("+-.0123456789") == 0; }
bool has_number(const Fields& row) {
  return std::ranges::any_of(row, [](auto cell) { return parse_number(cell).has_value(); });
}
bool is_species(const Meaning& meaning) {
  return meaning.role >= Role::type && meaning.role <= Role::element;
}

/// How a row of units marks a column that has none.
bool is_no_unit(std::string_view cell) { return cell.find_first_not_of("-%()[]") == std::string_view::npos; }

/// Between spaces, "Diameter (um)" is still one name.
void join_units_to_names(Fields& row) {
  Fields names;
  for (const std::string_view word : row) {
    if (names.empty() || (word.find_first_of("([") != 0 && word != "%")) names.push_back(word);
    names.back() = {names.back().data(), word.data() + word.size()};
  }
  row = std::move(names);
}

}  // namespace

bool is_statistic_label(std::string_view cell) {
  static const Fields labels = words_of(
      "total totals sum mean average avg median sd std stdev stddev "
      "standarddeviation min minimum max maximum count");
  std::string word = lower_case(cell.substr(0, cell.find('(')));
  std::erase_if(word, [](char c) { return c == ' ' || c == '.' || c == ':'; });
  return std::ranges::count(labels, word) > 0;
}

bool TableReader::split(std::string_view line) {
  row_.clear();
  if (separator_ == ' ' && line.find('"') == std::string_view::npos) {
    // A first word such as #4 may be a label.
    split_words(trim(line).substr(trim(line).starts_with('#') ? 1 : 0), row_);
    if (trim(line).starts_with('#') && !row_.empty()) row_[0] = {trim(line).data(), row_[0].end()};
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

bool TableReader::split_so(std::string_view line, const RowTest& test) {
  const char earlier = separator_;
  for (const char candidate : {';', '\t', ',', '|', ' '}) {
    separator_ = candidate;
    split(line);
    if (row_.size() <= (candidate == ' ' ? 0 : 1) || !test(row_)) continue;
    width_ = row_.size();
    return true;
  }
  separator_ = earlier;
  return false;
}

bool TableReader::is_header(const Fields& row) const {
  // Samples may have numbers for names, but only the user's choice of one tells such a header from data.
  if (has_number(row) && (choices_.empty() || is_header_(columns_named(Fields(row.size()))))) return false;
  const Columns columns = columns_named(row);
  return is_header_(columns) && (columns.is_sound() || !has_number(row));
}

bool TableReader::take_as_header() {
  std::string line(lines_.whole_line());
  const bool is_commented = is_comment(lines_.line());
  // A lone # heads a column of row numbers.
  if (is_commented && lines_.line().find_first_of(",;") != 1) line.erase(0, line.find_first_of("#`") + 1);
  // YADE heads its text files with "#format x_y_z_r".
  if (line.starts_with("format ") && line.find("x_y_z") != std::string::npos)
    std::ranges::replace(line.erase(0, 7), '_', ' ');
  bool is_one_name = false;
  if (!split_so(line, [&](const Fields& row) {
        // In "Diameter, mm" and "Particle diameter (um)", the comma and the spaces separate nothing.
        is_one_name =
            separator_ == ',' && row.size() == 2 && row[1].size() > 1 && !length_unit(row[1]).empty();
        if (separator_ == ' ' && !has_number(row)) {
          join_units_to_names(row_);
          is_one_name = line.find_first_of("([") >= line.find_last_of("([") &&
                        line.find_first_of(")]") >= line.find_last_not_of(" \t\"") && row.size() > 1 &&
                        is_header_(Columns::named({line}, naming_, {}));
        }
        if (is_one_name) row_ = {separator_ == ',' ? row[0] : trim(line)};
        return is_header(row);
      }))
    return false;
  if (is_one_name) separator_ = ' ';
  // A separator at the end of the header names no column, unless rows fill it.
  while (!row_.empty() && row_.back().empty()) row_.pop_back();
  columns_ = columns_named(row_);
  return is_header_(columns_);
}

bool TableReader::take_as_first_row() {
  return !choices_.empty() && !is_comment(lines_.line()) &&
         split_so(lines_.whole_line(), [&](const Fields& row) {
           const Columns columns = columns_named(Fields(row.size()));
           if (!is_header_(columns) || !columns.is_sound()) return false;
           for (std::size_t field = 0; field < row.size(); ++field) {
             const Meaning& meaning = columns.all()[field].meaning;
             if (meaning.role && !is_species(meaning) && !starts_as_number(row[field])) return false;
           }
           columns_ = columns;
           return true;
         });
}

void TableReader::restart() {
  lines_.rewind();
  held_ = header_may_go_on_ = false;
  first_row_.clear();
  closing_line_ = 0;
}

bool TableReader::find_header(const ColumnChoices& choices) {
  restart();
  choices_ = choices;
  const bool by_number = std::ranges::any_of(choices, [](const auto& choice) { return choice.number > 0; });
  // Comments and titles may pass for a header too, so those count only if the first row of numbers fits them.
  std::int64_t header = 0;
  bool is_sure = false;
  bool is_firm = false;
  while (!is_sure && lines_.line_number() < max_title_lines && lines_.next()) {
    const bool is_commented = is_comment(lines_.line());
    if (header > 0 && (!is_commented || starts_as_number(lines_.line().substr(1))) &&
        split(lines_.whole_line())) {
      const bool fits =
          row_.size() == width_ || (separator_ != ' ' && is_firm && row_.size() == columns_.all().size());
      is_sure = fits && has_number(row_);
      if (is_sure || (fits && is_firm)) continue;
      if (has_number(row_) && !is_commented) header = 0;
    }
    if (take_as_header()) {
      header = lines_.line_number();
      is_firm = !is_commented && (separator_ != ' ' || width_ == 1) && columns_.is_sound();
      is_sure = !is_commented && (separator_ != ' ' || width_ == 1) && !by_number;
    } else if (header == 0 && take_as_first_row()) {
      header = -lines_.line_number();
      is_sure = true;
    }
  }
  if (!is_sure) return false;
  restart();
  while (lines_.next() && lines_.line_number() < std::abs(header)) lines_.pass_over("text above the table");
  header_may_go_on_ = header > 0 && take_as_header();
  if (header < 0) lines_.put_back();
  return true;
}

bool TableReader::find_row(const RowTest& test) {
  restart();
  columns_ = Columns();
  while (lines_.line_number() < max_title_lines && lines_.next_content()) {
    if (split_so(lines_.whole_line(), test)) return true;
    lines_.pass_over("text above the table");
  }
  return false;
}

void TableReader::refuse_header(std::string_view what, std::string_view quantity) {
  // The header is likely to be the widest line of names.
  Columns widest;
  find_row([&](const Fields& row) {
    if (!has_number(row) && !starts_as_number(row[0]) && row.size() > widest.all().size() &&
        (separator_ != ' ' || widest.all().empty()))
      widest = columns_named(row);
    return has_number(row) && row.size() >= widest.all().size() && !widest.all().empty();
  });
  if (!widest.all().empty() && !widest.is_sound()) widest.check(lines_);
  lines_.fail_at(
      0, "found no header that names {}{}; say which column is which, by name or by number from 1, as in {}",
      what, widest.all().empty() ? "" : " among " + widest.titles(), choice_advice(quantity));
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

/// A row that starts with a label such as #4 is data, where the first column has such labels.
bool TableReader::is_remark() {
  if (!is_comment(lines_.line())) return false;
  if (!split(lines_.whole_line()) || row_.size() != width_ || columns_.all().empty()) return true;
  const std::optional<Role> role = columns_.all()[0].meaning.role;
  const bool has_labels = role == Role::sieve || role == Role::mesh || role == Role::us_mesh ||
                          (!role && (first_row_.empty() || is_text(first_row_[0])));
  const std::string_view number = trim(row_[0].substr(1));
  if (has_labels && !number.empty() && number.find_first_not_of("0123456789") == std::string_view::npos)
    return false;
  if (has_number(row_) || parse_number(number)) lines_.pass_over("a comment");
  return true;
}

/// A row such as "Mean,11.5", that cannot be data, or that ends the table.
bool TableReader::is_statistic() {
  const auto& all = columns_.all();
  const auto is_measured = [](const Columns::Column& one) {
    return one.meaning.role && one.meaning.role < Role::id;
  };
  const std::size_t end = std::min({row_.size(), all.size(), width_});
  std::size_t field = 0;
  // The label comes before the values, or stands in place of a number.
  for (bool is_ahead = true; field < end; ++field) {
    if (row_[field].empty() || starts_as_number(row_[field])) {
      is_ahead = is_ahead && (row_[field].empty() || all[field].meaning.role.value_or(Role::id) == Role::id);
      continue;
    }
    const bool replaces_number = !first_row_.empty() && starts_as_number(first_row_[field]);
    if ((is_ahead || (replaces_number && !is_species(all[field].meaning))) && is_statistic_label(row_[field]))
      break;
    if (replaces_number && field == 0 && all[0].name.empty() && all[0].meaning.inert &&
        !all[0].meaning.role && !is_text(first_row_[0]))
      lines_.fail("{} stands among the rows' numbers; delete the row if it is statistics, or else number it",
                  in_quotes(row_[0]));
    is_ahead = false;
  }
  if (field == end) return false;
  bool may_be_data = (first_row_.empty() || is_text(first_row_[field])) && !is_measured(all[field]);
  for (std::size_t other = 0; other < all.size(); ++other) {
    if (is_measured(all[other]) && (other >= row_.size() || row_[other].empty())) may_be_data = false;
  }
  const bool is_sum = is_among(lower_case(row_[field].substr(0, 3)), "tot sum");
  if (may_be_data && is_species(all[field].meaning) && (!is_sum || all[field].meaning.rank < 0)) return false;
  if (may_be_data) closing_line_ = lines_.line_number();
  lines_.pass_over("statistics");
  return true;
}

bool TableReader::next_row() {
  if (std::exchange(held_, false)) return true;
  while (lines_.next()) {
    if (is_remark()) continue;
    split_current_line();
    while (!row_.empty() && row_.back().empty()) row_.pop_back();
    if (row_.empty() || is_statistic()) continue;
    // TrackMate repeats the names in two more spellings, and then gives the units.
    if (header_may_go_on_ && !has_number(row_) &&
        (columns_.continue_names(row_) || std::ranges::all_of(row_, is_no_unit) || is_header(row_))) {
      columns_.check(lines_);
      continue;
    }
    header_may_go_on_ = false;
    if (closing_line_ > 0) {
      lines_.fail_at(closing_line_,
                     "this row may be statistics, but the data go on; delete it, or say that its label "
                     "is a name with {}",
                     choice_advice("species"));
    }
    if (row_.size() > width_ || (separator_ == ' ' && row_.size() != width_)) {
      lines_.fail("the row has {} columns and the header has {}{}", row_.size(), width_,
                  separator_ == ',' ? "; with decimal commas, separate the columns by semicolons" : "");
    }
    if (first_row_.empty()) first_row_.assign(row_.begin(), row_.end());
    first_row_.resize(width_);
    if (!columns_.all().empty()) columns_.extend(row_.size());
    return true;
  }
  return false;
}

}  // namespace carom
