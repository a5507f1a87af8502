#include "formats/size_table.hpp"

#include <cmath>

#include "formats/input_file.hpp"
#include "formats/limits.hpp"
#include "formats/other_formats.hpp"
#include "formats/size_list.hpp"
#include "formats/size_shares.hpp"
#include "formats/table_reader.hpp"

namespace carom {
namespace {

struct ReadingText {
  const char* column;
  const char* table;
};

/// In the order of `Reading`.
constexpr ReadingText reading_texts[] = {
    {"", "a list, one diameter a particle"},
    {"share by number", "a histogram by number, whose rows are exact sizes"},
    {"share by volume", "a histogram by volume, whose rows are exact sizes"},
    {"mass passing", "a curve of the mass passing each sieve, uniform in log d between sieves"},
    {"number passing", "a curve of the number of particles below each size, uniform in log d between sizes"},
    {"mass retained", "the mass retained on each sieve, uniform in log d between sieves"},
    {"cumulative mass retained",
     "a curve of the mass coarser than each sieve, uniform in log d between sieves"}};

std::optional<Role> size_role(const Columns& columns) {
  for (const Role role : {Role::diameter, Role::radius, Role::sieve, Role::size}) {
    if (columns.has(role)) return role;
  }
  return std::nullopt;
}

bool names_sizes(const Columns& columns) { return size_role(columns).has_value(); }

/// A column beside the sizes, and what its first rows show.
struct Candidate {
  std::size_t field = 0;
  ShareName name;
  std::size_t numbers = 0;
  double first = 0;
  /// 0, 1, 2, ... or 1, 2, 3, ...: the number of the row.
  bool counts_rows = true;
  /// In proportion to d^3: each particle's own mass or volume.
  bool follows_volume = true;
};

class SizeTableReader {
 public:
  SizeTableReader(std::unique_ptr<std::istream> stream, const std::filesystem::path& name,
                  std::optional<Reading> asked)
      : lines_(std::move(stream), name.string()), asked_(asked) {
    refuse_other_formats(lines_, extension_of(name));
  }

  SizeTable read() {
    if (rows_.find_header(names_sizes)) {
      read_headed();
    } else {
      read_headless();
    }
    if (table_.reading == Reading::list) table_.particles = table_.diameters.size();
    if (table_.particles == 0U) lines_.fail_at(0, "the file lists no diameters");
    table_.account.notes.push_back(
        fmt::format("read as {}", reading_texts[static_cast<int>(table_.reading)].table));
    return std::move(table_);
  }

 private:
  void read_headless() {
    lines_.rewind();
    skip_size_titles(lines_);
    table_.reading = asked_.value_or(Reading::list);
    if (table_.reading == Reading::list) return read_bare_list(lines_, asked_.has_value(), table_);
    const std::string_view line = lines_.line();
    const char* const separator = std::ranges::find_if(
        ";\t|,", [&](char c) { return c == 0 || line.find(c) != std::string_view::npos; });
    rows_.assume_header({"diameter", "share"}, *separator == 0 ? ' ' : *separator);
    read_shares({.field = 1, .name = {.is_share = true, .reading = asked_, .is_absolute = false}});
    table_.account.columns = {{"column 1", "diameter"},
                              {"column 2", reading_texts[static_cast<int>(*asked_)].column}};
  }

  void read_headed() {
    rows_.columns().check(lines_);
    const std::int64_t header_line = lines_.line_number();
    role_ = size_role(rows_.columns()).value();
    const std::optional<Candidate> shares =
        asked_ == Reading::list ? std::nullopt : choose(survey(), header_line);
    if (shares) table_.reading = asked_ ? *asked_ : shares->name.reading.value();
    // The sizes of a sieve curve are openings, whatever they are called.
    if (role_ == Role::size && table_.reading <= Reading::volume)
      lines_.fail_at(header_line,
                     "the sizes may be radii or diameters: name the column 'radius' or 'diameter'");

    lines_.rewind();
    rows_.find_header(names_sizes);
    if (shares) read_shares(*shares);
    while (!shares && rows_.next_row()) append_diameter(table_, lines_, diameter());
    describe(shares);
  }

  /// The columns of numbers that may hold shares.
  std::vector<Candidate> survey() {
    const Columns& columns = rows_.columns();
    std::vector<Candidate> candidates;
    std::vector<double> sizes;
    while (sizes.size() < max_size_classes && rows_.next_row()) {
      const Fields& row = rows_.row();
      const double size = parse_number(columns.in(row, role_)).value_or(0);
      sizes.push_back(size);
      candidates.resize(std::max(candidates.size(), row.size()));
      for (std::size_t field = 0; field < row.size(); ++field) {
        const auto value = parse_number(without_percent(row[field]));
        if (!value) continue;
        Candidate& one = candidates[field];
        if (one.numbers++ == 0) one.first = *value;
        one.counts_rows = one.counts_rows && (one.first == 0 || one.first == 1) &&
                          *value == one.first + static_cast<double>(sizes.size() - 1);
        one.follows_volume = one.follows_volume &&
                             std::abs(*value - one.first * std::pow(size / sizes[0], 3)) <= 0.02 * *value;
      }
    }
    // A histogram's sizes rise or fall, and never repeat.
    sizes_in_order_ = std::ranges::adjacent_find(sizes, std::greater_equal{}) == sizes.end() ||
                      std::ranges::adjacent_find(sizes, std::less_equal{}) == sizes.end();
    for (std::size_t field = 0; field < candidates.size(); ++field) {
      candidates[field].field = field;
      candidates[field].name = share_name(columns.all()[field].name);
    }
    std::erase_if(candidates, [&](const Candidate& one) {
      const Meaning& meaning = columns.all()[one.field].meaning;
      const bool is_index = one.counts_rows && (one.field < columns.field_of(role_) || !one.name.is_share);
      if (is_index && one.numbers > 1) row_numbers_.push_back(one.field);
      return one.numbers == 0 || meaning.inert || (meaning.role && meaning.role != Role::mass) ||
             (is_index && one.numbers > 1);
    });
    return candidates;
  }

  /// The column of shares; none for a list.
  [[nodiscard]] std::optional<Candidate> choose(std::vector<Candidate> candidates, std::int64_t line) const {
    // A lab's sheet gives one distribution in several forms, of which the cumulative ones need no pan.
    for (const Reading reading : {Reading::passing, Reading::oversize, Reading::retained, Reading::volume,
                                  Reading::number, Reading::passing_by_number}) {
      const auto fits = [&](const Candidate& one) { return one.name.reading == reading; };
      const auto found = std::ranges::find_if(candidates, fits);
      if (found == candidates.end() || asked_.value_or(reading) != reading) continue;
      const auto same = [&](const Candidate& one) { return title(one) == title(*found); };
      if (std::ranges::count_if(candidates, same) > 1)
        lines_.fail_at(line, "two columns are named " + title(*found));
      return *found;
    }
    const auto is_share = [](const Candidate& one) { return one.name.is_share; };
    if (std::ranges::any_of(candidates, is_share)) {
      std::erase_if(candidates, std::not_fn(is_share));
    } else if (!asked_) {
      if (!sizes_in_order_ || rows_.columns().has(Role::x)) return std::nullopt;
      std::erase_if(candidates, [](const Candidate& one) { return one.follows_volume; });
      if (candidates.empty()) return std::nullopt;
    }
    if (!asked_) {
      lines_.fail_at(line,
                     fmt::format("the header does not say what {} is; set sizes.reading to \"number\" or "
                                 "\"volume\" for a histogram, \"passing\", \"retained\" or \"oversize\" for "
                                 "sieves, or \"list\" if each row is one particle",
                                 title(candidates[0])));
    }
    if (candidates.size() != 1) {
      lines_.fail_at(
          line,
          fmt::format("sizes.reading = \"{}\" needs one column of shares beside the sizes, but there are {}",
                      reading_words[static_cast<int>(*asked_)], candidates.size()));
    }
    return candidates[0];
  }

  [[nodiscard]] std::string title(const Candidate& one) const { return rows_.columns().title(one.field); }

  static std::string_view without_percent(std::string_view cell) {
    return cell.ends_with('%') ? trim(cell.substr(0, cell.size() - 1)) : cell;
  }

  double diameter() {
    const std::string_view cell = rows_.columns().in(rows_.row(), role_);
    const bool may_be_pan = table_.reading > Reading::volume;
    if (may_be_pan && (lower_case(cell) == "pan" || parse_number(cell) == 0.0)) return 0;
    return role_ == Role::radius ? 2 * lines_.positive(cell, "the radius")
                                 : lines_.positive(cell, "the diameter");
  }

  void read_shares(Candidate column) {
    std::vector<ShareRow> rows;
    std::int64_t grouped_line = 0;
    bool has_decimals = false;
    while (rows_.next_row()) {
      if (rows.size() == max_size_classes) lines_.fail("the limit is {} classes of sizes", max_size_classes);
      const std::string_view cell = column.field < rows_.row().size() ? rows_.row()[column.field] : "";
      const double size = diameter();
      // Nothing passes the pan, and sheets leave that cell empty.
      if (size == 0 && table_.reading != Reading::retained) continue;
      const double share = lines_.real(without_percent(cell), "the share");
      if (share < 0) lines_.fail("the share is {}, but cannot be negative", in_quotes(cell));
      if (cell.ends_with('%'))
        std::tie(column.name.in_percent, column.name.is_absolute) = std::pair{true, false};
      if (const auto mark = cell.find_first_of(".,"); mark != std::string_view::npos) {
        const bool may_group = cell.size() - mark == 4 && share >= 1;
        if (may_group) grouped_line = lines_.line_number();
        has_decimals = has_decimals || (!may_group && share != std::floor(share));
      }
      rows.push_back({size, share, lines_.line_number()});
    }
    if (rows.empty()) lines_.fail_at(0, "the file lists no diameters");
    if (grouped_line != 0 && !has_decimals && column.name.reading == Reading::number &&
        column.name.is_absolute &&
        std::ranges::any_of(rows, [](const ShareRow& row) { return row.share != std::floor(row.share); }))
      lines_.fail_at(grouped_line, "the count seems to have a thousands separator; write it without one");
    make_classes(std::move(rows), column.name, lines_, table_);
  }

  void describe(const std::optional<Candidate>& shares) {
    Columns columns = rows_.columns();
    const std::size_t size_field = columns.field_of(role_);
    for (std::size_t field = 0; field < columns.all().size(); ++field) {
      const Columns::Column& column = columns.all()[field];
      const bool is_index = column.meaning.role == Role::id || std::ranges::count(row_numbers_, field) > 0;
      const bool is_other_form = shares && share_name(column.name).reading.has_value() &&
                                 share_name(column.name).reading != shares->name.reading;
      columns.assign(field, field == size_field ? (role_ == Role::radius ? "radius" : "diameter")
                            : shares && field == shares->field
                                ? reading_texts[static_cast<int>(table_.reading)].column
                            : is_index      ? "not used"
                            : is_other_form ? fmt::format("not used: {} is read instead", title(*shares))
                                            : "");
    }
    columns.describe(table_.account);
    if (shares && shares->name.reading.value_or(table_.reading) != table_.reading)
      table_.account.warnings.push_back(
          fmt::format("sizes.reading overrides what the name {} says", title(*shares)));
  }

  LineReader lines_;
  TableReader rows_{lines_};
  std::optional<Reading> asked_;
  Role role_ = Role::diameter;
  bool sizes_in_order_ = false;
  std::vector<std::size_t> row_numbers_;
  SizeTable table_;
};

}  // namespace

SizeTable read_size_table(std::unique_ptr<std::istream> stream, const std::filesystem::path& name,
                          std::optional<Reading> reading) {
  return SizeTableReader(std::move(stream), name, reading).read();
}

SizeTable read_size_table(const std::filesystem::path& path, std::optional<Reading> reading) {
  return read_size_table(open_unpacked(path), path, reading);
}

bool holds_only_sizes(const std::filesystem::path& path) {
  LineReader lines(open_unpacked(path), path.string());
  refuse_other_formats(lines, extension_of(path));
  TableReader table(lines);
  if (table.find_header(names_sizes))
    return !table.columns().has(Role::x) && !lines.line().starts_with("ITEM");
  lines.rewind();
  int numbers = 0;
  for (int seen = 0; seen < max_title_lines && lines.next_content(); ++seen) {
    const bool is_number = lines.words().size() == 1 && parse_number(lines.words()[0]);
    if (numbers > 0 && !is_number) return false;
    numbers += int{is_number};
  }
  return numbers > 1;
}

}  // namespace carom
