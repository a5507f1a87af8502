#include "formats/table_reader.hpp"

#include <algorithm>
#include <utility>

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

bool TableReader::take_as_header(std::string_view line, const HeaderTest& is_header) {
  const char earlier_separator = separator_;
  for (const char candidate : {';', '\t', ',', '|', ' '}) {
    separator_ = candidate;
    split(line);
    if (has_number(row_)) break;
    // "Diameter (um)" is one column.
    if (candidate == ' ' && is_header(Columns::named({line}))) row_ = {line};
    if (row_.size() < 2 && candidate != ' ') continue;
    if (Columns columns = Columns::named(row_); is_header(columns)) {
      columns_ = std::move(columns);
      width_ = row_.size();
      return true;
    }
  }
  separator_ = earlier_separator;
  return false;
}

bool TableReader::find_header(const HeaderTest& is_header) {
  // Comments and titles may mention the names too, so they count only if the first row of numbers fits them.
  bool doubtful = false;
  for (int titles = 0; titles < max_title_lines && lines_.next(); ++titles) {
    const std::string_view line = lines_.whole_line();
    const bool commented = is_comment(lines_.line());
    if (take_as_header(line.substr(commented ? line.find_first_of("#`") + 1 : 0), is_header)) {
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

bool TableReader::next_row() {
  if (std::exchange(held_, false)) return true;
  while (lines_.next_content()) {
    if (!split(lines_.whole_line())) {
      const std::int64_t first_line = lines_.line_number();
      std::string joined(lines_.whole_line());
      do {
        if (joined.size() > 1 << 14 || !lines_.next()) lines_.fail_at(first_line, "a quote is not closed");
        (joined += ' ') += lines_.line();
      } while (!split(joined));
    }
    while (!row_.empty() && row_.back().empty()) row_.pop_back();
    if (row_.empty() ||
        is_total(*std::find_if(row_.begin(), row_.end(), [](auto cell) { return !cell.empty(); })))
      continue;
    if (std::exchange(units_may_follow_, false) && !has_number(row_) && columns_.take_units(row_)) {
      columns_.check(lines_);
      continue;
    }
    if (row_.size() > width_ || (separator_ == ' ' && row_.size() != width_)) {
      lines_.fail("the row has {} columns and the header has {}{}", row_.size(), width_,
                  separator_ == ',' ? "; with decimal commas, separate the columns by semicolons" : "");
    }
    return true;
  }
  return false;
}

}  // namespace carom
