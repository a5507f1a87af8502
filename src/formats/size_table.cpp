#include "formats/size_table.hpp"

#include <cmath>

#include "formats/input_file.hpp"
#include "formats/limits.hpp"
#include "formats/other_formats.hpp"
#include "formats/share_column.hpp"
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
    unit_ = rows_.columns().all()[rows_.columns().field_of(role_)].meaning.unit;
    const std::optional<ShareColumn> shares =
        asked_ == Reading::list ? std::nullopt : find_shares(rows_, role_, asked_, lines_, row_numbers_);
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

  /// Sieves are often listed with their unit, as "4.75 mm".
  std::string_view without_unit(std::string_view cell) {
    const std::size_t end = cell.find_last_of("0123456789") + 1;
    const std::string unit = end == 0 || end == cell.size() ? "" : length_unit(cell.substr(end));
    if (unit.empty()) return cell;
    if (!unit_.empty() && unit != unit_)
      lines_.fail("lengths are in both {} and {}; convert them to one unit", unit_, unit);
    unit_ = unit;
    return cell.substr(0, end);
  }

  double diameter() {
    const std::string_view cell = without_unit(rows_.columns().in(rows_.row(), role_));
    const bool may_be_pan = table_.reading > Reading::volume;
    if (may_be_pan && (lower_case(cell) == "pan" || parse_number(cell) == 0.0)) return 0;
    return role_ == Role::radius ? 2 * lines_.positive(cell, "the radius")
                                 : lines_.positive(cell, "the diameter");
  }

  void read_shares(ShareColumn column) {
    std::vector<ShareRow> rows;
    std::int64_t grouped_line = 0;
    bool has_decimals = false;
    bool has_bare_digits = false;
    while (rows_.next_row()) {
      if (rows.size() == max_size_rows) lines_.fail("the limit is {} classes of sizes", max_size_rows);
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
      } else {
        has_bare_digits = true;
      }
      rows.push_back({size, share, lines_.line_number()});
    }
    if (rows.empty()) lines_.fail_at(0, "the file lists no diameters");
    if (grouped_line != 0 && !has_decimals && column.name.reading == Reading::number &&
        column.name.is_absolute && (has_bare_digits || std::ranges::any_of(rows, [](const ShareRow& row) {
                                      return row.share != std::floor(row.share);
                                    })))
      lines_.fail_at(grouped_line, "the count seems to have a thousands separator; write it without one");
    make_classes(std::move(rows), column.name, lines_, table_);
  }

  [[nodiscard]] std::string title(const ShareColumn& column) const {
    return rows_.columns().title(column.field);
  }

  /// Empty if the column may hold something else.
  [[nodiscard]] std::string use_of(std::size_t field, const std::optional<ShareColumn>& shares) const {
    const Columns::Column& column = rows_.columns().all()[field];
    if (field == rows_.columns().field_of(role_)) return role_ == Role::radius ? "radius" : "diameter";
    if (shares && field == shares->field) return reading_texts[static_cast<int>(table_.reading)].column;
    const std::optional<Role> role = column.meaning.role;
    if (role == Role::id || role == Role::radius || role == Role::sieve || row_numbers_.contains(field))
      return "not used";
    const std::optional<Reading> form = share_name(column.name).reading;
    return shares && form && form != shares->name.reading
               ? fmt::format("not used: {} is read instead", title(*shares))
               : "";
  }

  void describe(const std::optional<ShareColumn>& shares) {
    Columns columns = rows_.columns();
    for (std::size_t field = 0; field < columns.all().size(); ++field)
      columns.assign(field, use_of(field, shares));
    columns.describe(table_.account);
    if (shares && shares->name.reading.value_or(table_.reading) != table_.reading)
      table_.account.warnings.push_back(
          fmt::format("sizes.reading overrides what the name {} says", title(*shares)));
  }

  LineReader lines_;
  TableReader rows_{lines_};
  std::optional<Reading> asked_;
  Role role_ = Role::diameter;
  std::string unit_;
  std::set<std::size_t> row_numbers_;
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
  if (table.find_header(names_sizes)) return !table.columns().has(Role::x);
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
