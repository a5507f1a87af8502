#include "formats/size_table.hpp"

#include <cmath>
#include <numbers>

#include "carom/errors.hpp"
#include "formats/input_file.hpp"
#include "formats/limits.hpp"
#include "formats/parsers.hpp"
#include "formats/size_parts.hpp"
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
    {"share by number", "a histogram by number"},
    {"share by volume", "a histogram by volume"},
    {"mass passing", "a curve of the mass passing each sieve, uniform in log d between sieves"},
    {"number passing", "a curve of the number of particles below each size, uniform in log d between sizes"},
    {"mass retained", "the mass retained on each sieve, uniform in log d between sieves"},
    {"cumulative mass retained",
     "a curve of the mass coarser than each sieve, uniform in log d between sieves"}};

/// In a shorter histogram than a laser sizer's, an empty share is more likely a missing one.
constexpr std::size_t least_laser_classes = 20;

std::optional<Role> size_role(const Columns& columns) {
  for (Role role = Role::diameter; role <= Role::mesh; role = role + 1) {
    if (columns.has(role)) return role;
  }
  return std::nullopt;
}

bool names_sizes(const Columns& columns) { return size_role(columns).has_value(); }

/// Moves to a header that has a label and then the sizes, above a row for each sample. Numbers that have
/// names above them are no such header.
bool find_row_of_sizes(TableReader& rows) {
  std::map<std::size_t, std::vector<std::string>> above_by_width;
  return rows.find_row([&](const Fields& row) {
    std::vector<std::string>& above = above_by_width[row.size()];
    above.resize(row.size());
    std::vector<double> sizes;
    std::size_t named = 0;
    for (std::size_t field = 0; field < row.size(); ++field) {
      const auto size = parse_number(row[field]);
      if (size) sizes.push_back(*size);
      if (size && !above[field].empty()) ++named;
      if (!size && !row[field].empty()) above[field] = row[field];
    }
    return !parse_number(row[0]) && sizes.size() > 2 && named < 2 && rise_or_fall(sizes);
  });
}

std::string_view cell_at(const Fields& row, std::size_t field) {
  return field < row.size() ? row[field] : "";
}

class SizeTableReader {
 public:
  SizeTableReader(std::unique_ptr<std::istream> stream, const std::filesystem::path& name,
                  std::optional<Reading> asked, ColumnChoices choices)
      : lines_(std::move(stream), name.string()), asked_(asked), choices_(std::move(choices)) {
    refuse_other_formats(lines_, extension_of(name));
    const auto sample = std::ranges::find(choices_, "sample", &ColumnChoice::quantity);
    if (sample == choices_.end()) return;
    sample_ = *sample;
    choices_.erase(sample);
  }

  SizeTable read() {
    if (rows_.find_header(choices_)) {
      read_down();
    } else if (choices_.empty() && find_row_of_sizes(rows_)) {
      read_across();
    } else if (choices_.empty() && asked_.value_or(Reading::list) == Reading::list) {
      lines_.rewind();
      read_bare_list(lines_, asked_.has_value(), table_);
    } else {
      // Two columns without known names are a size and a share.
      if (!choices_.empty() || !rows_.find_header({{"diameter", "", 1}, {"share", "", 2}}) ||
          rows_.columns().all().size() != 2) {
        rows_.find_header(choices_);
        rows_.refuse_header("the sizes", "diameter");
      }
      choices_ = {{"diameter", "", 1}, {"share", "", 2}};
      read_down();
    }
    if (table_.reading == Reading::list) table_.particles = table_.diameters.size();
    if (table_.particles == 0U) lines_.fail_at(0, "the file lists no diameters");
    lines_.report_unused(table_.account);
    const bool is_histogram = table_.reading == Reading::number || table_.reading == Reading::volume;
    table_.account.notes.push_back(
        fmt::format("read as {}{}", reading_texts[static_cast<int>(table_.reading)].table,
                    !is_histogram                                     ? ""
                    : table_.classes[0].low == table_.classes[0].high ? ", whose rows are exact sizes"
                                                                      : ", whose sizes bound its classes"));
    return std::move(table_);
  }

  bool holds_only_sizes() {
    if (rows_.find_header(choices_))
      return !rows_.columns().has(Role::x) && !rows_.columns().has(Role::velocity);
    lines_.rewind();
    int numbers = 0;
    for (int seen = 0; seen < max_title_lines && lines_.next_content(); ++seen) {
      if (lines_.words().size() == 1 && parse_number(lines_.words()[0])) {
        ++numbers;
      } else if (numbers > 0) {
        return false;
      }
    }
    return numbers > 1 || find_row_of_sizes(rows_);
  }

 private:
  /// Moves to the next row that has the chosen sample's name in a cell.
  bool next_row_of_sample() {
    while (rows_.next_row()) {
      const std::string name = sample_.number > 0 ? std::to_string(sample_.number) : sample_.name;
      const auto& columns = rows_.columns().all();
      for (std::size_t field = 0; field < rows_.row().size(); ++field) {
        const bool is_size = field < columns.size() && columns[field].meaning.role == role_;
        if (name.empty() || (!is_size && rows_.row()[field] == name)) return true;
      }
      lines_.pass_over("another sample");
    }
    return false;
  }

  void read_across() {
    const std::vector<std::string> sizes(rows_.row().begin(), rows_.row().end());
    const std::int64_t header = lines_.line_number();
    if (!rows_.next_row()) lines_.fail("no row of shares follows this row of sizes");
    const std::string first = in_quotes(rows_.row()[0]);
    rows_.put_back();
    if (!next_row_of_sample())
      lines_.fail_at(0, "no row has the name in columns.sample; the first is {}", first);
    name_ = share_name(rows_.row()[0]);
    table_.reading = asked_.value_or(name_.reading.value_or(Reading::list));
    if (table_.reading == Reading::list)
      lines_.fail_at(header,
                     "the sizes run along this row, and nothing says what the shares below them are; {}",
                     reading_advice);
    for (std::size_t field = 1; field < sizes.size(); ++field) {
      if (parse_number(sizes[field]) || lower_case(sizes[field]) == "pan") {
        add_share(sizes[field], cell_at(rows_.row(), field));
      } else if (!cell_at(rows_.row(), field).empty()) {
        table_.account.columns.push_back(
            {fmt::format("column {}", field + 1), "not used: it is below no size"});
      }
    }
    if (next_row_of_sample())
      lines_.fail(
          "this row is a second sample; choose one by a cell that only its row has, such as {}, with {}",
          first, choice_advice("sample"));
    finish_classes();
  }

  /// A printed report may wrap its table, and the next block's shares are not of this block's sizes.
  void refuse_second_block() const {
    const Columns& columns = rows_.columns();
    for (const std::size_t field : columns.repeats()) {
      const std::string_view other = cell_at(rows_.row(), field);
      if (columns.all()[field].meaning.role != role_ || other.empty() ||
          other == columns.in(rows_.row(), role_))
        continue;
      lines_.fail(
          "columns {} and {} hold different sizes under one name; if the table goes on there, move that part "
          "below the first, and else give the numbers of one size and its share in columns",
          columns.field_of(role_) + 1, field + 1);
    }
  }

  void read_down() {
    rows_.columns().check(lines_);
    const std::int64_t header = lines_.line_number();
    role_ = size_role(rows_.columns()).value();
    const std::string size_number = std::to_string(rows_.columns().field_of(role_) + 1);
    ShareSearch search(rows_.columns(), role_);
    bool has_unit = false;
    while (search.sizes().size() < max_size_rows && next_row_of_sample()) {
      refuse_second_block();
      search.add(rows_.row());
      has_unit = has_unit || rows_.columns().in(rows_.row(), role_).ends_with('m');
    }
    if (search.sizes().empty())
      lines_.fail_at(0, "the file lists no diameters{}",
                     sample_ == ColumnChoice{} ? "" : " of columns.sample");
    const std::optional<std::size_t> shares =
        asked_ == Reading::list ? std::nullopt : search.choose(asked_, lines_, header);
    if (shares) name_ = search.name_of(*shares);
    if (shares) table_.reading = asked_ ? *asked_ : name_.reading.value();
    unit_ = rows_.columns().meaning(role_).unit;
    const auto may_be_mesh = [](double size) { return size == 0 || opening_of_us_mesh(size); };
    if (role_ == Role::mesh || (role_ == Role::sieve && unit_.empty() && !has_unit &&
                                std::ranges::all_of(search.sizes(), may_be_mesh))) {
      lines_.fail_at(header,
                     "the sizes may be mesh numbers; for US sieves say so with {}, and for lengths "
                     "give diameter in place of us_mesh",
                     choice_advice("us_mesh", size_number));
    }
    // The sizes of a distribution are diameters, whatever they are called.
    if (role_ == Role::size && !shares &&
        is_among(rows_.columns().meaning(role_).plain, "size sizes sigma particlesize grainsize")) {
      lines_.fail_at(header, "the sizes may be radii or diameters: say which, as in {}",
                     choice_advice("diameter", size_number));
    }
    rows_.find_header(choices_);
    while (next_row_of_sample()) {
      const bool is_pan = std::ranges::any_of(
          rows_.row(), [](auto cell) { return cell.size() == 3 && lower_case(cell) == "pan"; });
      const std::string_view size = rows_.columns().in(rows_.row(), role_);
      if (shares)
        add_share(is_pan && size.find_first_of("123456789") == std::string_view::npos ? "pan" : size,
                  cell_at(rows_.row(), *shares));
      if (!shares) append_diameter(table_, lines_, diameter(size));
    }
    if (shares) finish_classes();
    if (!shares) lines_.check_thousands(rows_.separator());
    describe(shares, search);
  }

  double diameter(std::string_view cell) {
    // Sieves are often listed with their unit, as "4.75 mm".
    const std::size_t end = cell.find_last_of("0123456789") + 1;
    if (const std::string unit = end == 0 || end == cell.size() ? "" : length_unit(cell.substr(end));
        !unit.empty()) {
      if (!unit_.empty() && unit != unit_)
        lines_.fail("lengths are in both {} and {}; convert them to one unit", unit_, unit);
      unit_ = unit;
      cell = cell.substr(0, end);
    }
    if (role_ == Role::us_mesh) {
      const std::string_view number = cell.substr(std::min(cell.find_first_of("0123456789"), cell.size()));
      if (const auto opening = opening_of_us_mesh(parse_number(number).value_or(0))) return *opening;
      lines_.fail("no US sieve has the number {}", in_quotes(cell));
    }
    if (role_ == Role::phi) {
      const double phi = lines_.real(cell, "phi");
      if (std::abs(phi) > 30) lines_.fail("phi is {}, and the limits are -30 and 30", phi);
      return opening_of_phi(phi);
    }
    if (role_ == Role::area) return 2 * std::sqrt(lines_.positive(cell, "the area") / std::numbers::pi);
    return role_ == Role::radius ? 2 * lines_.positive(cell, "the radius")
                                 : lines_.positive(cell, "the diameter");
  }

  void add_share(std::string_view size, std::string_view share) {
    if (shares_.size() == max_size_rows) lines_.fail("the limit is {} classes of sizes", max_size_rows);
    const bool is_histogram = table_.reading <= Reading::volume;
    const bool is_pan = lower_case(size) == "pan" ||
                        (size.starts_with('<') && (is_histogram || table_.reading == Reading::retained)) ||
                        (parse_number(size) == 0.0 && role_ != Role::phi && !is_histogram);
    if (is_pan && is_histogram)
      lines_.fail(R"(a histogram has no pan; for sieves, set sizes.reading = "retained")");
    // Nothing passes the pan, and sheets leave that cell empty.
    if (is_pan && table_.reading != Reading::retained)
      return lines_.pass_over("the pan, which nothing passes");
    // A class may be named by its range, as in "10-20".
    const std::size_t dash = (is_histogram || table_.reading == Reading::retained) && !parse_number(size)
                                 ? std::min(size.find('-', 1), size.find("\u2013"))
                                 : std::string_view::npos;
    ShareRow& row = shares_.emplace_back(ShareRow{is_pan ? 0 : diameter(trim(size.substr(0, dash))), 0,
                                                  lines_.line_number(), share.empty() && is_histogram});
    if (dash != std::string_view::npos) {
      const double other = diameter(trim(size.substr(dash + (size[dash] == '-' ? 1 : 3))));
      std::tie(row.diameter, row.up_to) = std::minmax({row.diameter, other});
    }
    if (!row.is_bound) row.share = lines_.real(without_percent(share), "the share");
    if (const auto mark = share.find_first_of(".,"); mark == std::string_view::npos) {
      has_whole_shares_ = true;
    } else if (share.size() - mark == 4 && row.share >= 1) {
      grouped_line_ = lines_.line_number();
    }
    if (row.share < 0) lines_.fail("the share is {}, but cannot be negative", in_quotes(share));
    if (share.ends_with('%')) std::tie(name_.in_percent, name_.is_absolute) = std::pair{true, false};
  }

  void finish_classes() {
    if (shares_.empty()) lines_.fail_at(0, "the table needs a sieve");
    const auto [finest, coarsest] = std::ranges::minmax(shares_, {}, &ShareRow::diameter);
    const bool has_bounds = shares_.size() > least_laser_classes && (finest.is_bound || coarsest.is_bound) &&
                            std::ranges::count(shares_, true, &ShareRow::is_bound) == 1;
    if (const auto empty = std::ranges::find(shares_, true, &ShareRow::is_bound);
        empty != shares_.end() && !has_bounds)
      lines_.fail_at(empty->line, "the value of the share is missing for the size {}", empty->diameter);
    // Nothing is retained at the top of the coarsest range.
    if (table_.reading == Reading::retained && coarsest.up_to > 0)
      shares_.push_back({coarsest.up_to, 0, coarsest.line});
    // Only a name can say that the shares are counts.
    name_.is_absolute = name_.is_absolute && name_.is_share;
    lines_.check_thousands(rows_.separator());
    if (name_.reading == Reading::number && name_.is_absolute && has_whole_shares_ && grouped_line_ > 0)
      lines_.fail_at(grouped_line_, "the count seems to have a thousands separator; write it without one");
    make_classes(std::move(shares_), name_, lines_, table_);
  }

  void describe(std::optional<std::size_t> shares, const ShareSearch& search) {
    Columns columns = rows_.columns();
    for (std::size_t field = 0; field < columns.all().size(); ++field) {
      const std::optional<Role> role = columns.all()[field].meaning.role;
      const bool is_size = role >= Role::diameter && role <= Role::mesh;
      std::string use = columns.all()[field].use;
      if (field == columns.field_of(role_)) {
        use = role_word(role_);
      } else if (field == shares) {
        use = reading_texts[static_cast<int>(table_.reading)].column;
      } else if (is_size || (shares && search.name_of(field).is_share)) {
        use = fmt::format("not used: {} is read instead",
                          columns.title(is_size ? columns.field_of(role_) : *shares));
      } else if (role >= Role::id || search.numbers_rows(field) || columns.has(Role::share) ||
                 sample_ != ColumnChoice{}) {
        use = "not used";
      }
      columns.assign(field, use);
    }
    columns.describe(table_.account);
    if (rows_.columns().meaning(role_).plain.starts_with("sieve") && table_.reading == Reading::volume &&
        !asked_)
      table_.account.warn(
          R"(the sieves' openings are taken as the particles' sizes; for the mass on each sieve, set sizes.reading = "retained")");
    if (shares && name_.reading.value_or(table_.reading) != table_.reading)
      table_.account.warn("sizes.reading overrides what the name {} says", columns.title(*shares));
  }

  LineReader lines_;
  TableReader rows_{lines_, Naming::sizes, names_sizes};
  std::optional<Reading> asked_;
  ColumnChoices choices_;
  ColumnChoice sample_;
  Role role_ = Role::diameter;
  std::string unit_;
  ShareName name_;
  std::vector<ShareRow> shares_;
  bool has_whole_shares_ = false;
  /// Of a share such as 1.200.
  std::int64_t grouped_line_ = 0;
  SizeTable table_;
};

}  // namespace

SizeTable read_size_table(std::unique_ptr<std::istream> stream, const std::filesystem::path& name,
                          std::optional<Reading> reading, const ColumnChoices& choices) {
  return SizeTableReader(std::move(stream), name, reading, choices).read();
}

SizeTable read_size_table(const std::filesystem::path& path, std::optional<Reading> reading,
                          const ColumnChoices& choices) {
  return read_size_table(open_unpacked(path), path, reading, choices);
}

bool holds_only_sizes(const std::filesystem::path& path, const ColumnChoices& choices) {
  try {
    return SizeTableReader(open_unpacked(path), path, {}, choices).holds_only_sizes();
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace carom
