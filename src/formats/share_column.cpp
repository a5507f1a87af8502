#include "formats/share_column.hpp"

#include <cmath>

#include "formats/limits.hpp"

namespace carom {
namespace {

/// A column beside the sizes, and what its numbers show.
struct Candidate {
  ShareColumn column;
  std::size_t numbers = 0;
  double first = 0;
  /// 0, 1, 2, ... or 1, 2, 3, ...
  bool counts_rows = true;
  /// In proportion to d, d^2 and d^3, as each particle's own perimeter, area or mass is.
  std::array<bool, 3> follows_size{true, true, true};

  void add(double value, std::size_t row, double size_over_first) {
    if (numbers++ == 0) first = value;
    counts_rows = counts_rows && (first == 0 || first == 1) && value == first + static_cast<double>(row);
    double expected = first;
    for (bool& follows : follows_size) {
      expected *= size_over_first;
      follows = follows && std::abs(value - expected) <= 0.02 * value;
    }
  }
};

struct TableSurvey {
  std::vector<Candidate> candidates;
  /// A histogram's sizes rise or fall, and never repeat.
  bool sizes_in_order = false;
};

TableSurvey survey_table(TableReader& rows, Role size_role) {
  const Columns& columns = rows.columns();
  TableSurvey survey{std::vector<Candidate>(columns.all().size())};
  std::vector<double> sizes;
  while (sizes.size() < max_size_rows && rows.next_row()) {
    const std::string_view size = columns.in(rows.row(), size_role);
    sizes.push_back(parse_number(size.substr(0, size.find_last_of("0123456789") + 1)).value_or(0));
    survey.candidates.resize(columns.all().size());
    for (std::size_t field = 0; field < rows.row().size(); ++field) {
      if (const auto value = parse_number(without_percent(rows.row()[field])))
        survey.candidates[field].add(*value, sizes.size() - 1, sizes[0] > 0 ? sizes.back() / sizes[0] : 0);
    }
  }
  for (std::size_t field = 0; field < survey.candidates.size(); ++field) {
    const Columns::Column& column = columns.all()[field];
    // Before the sizes, these may as well be each particle's own number.
    const bool may_be_id = field < columns.field_of(size_role) &&
                           column.name.find('%') == std::string::npos &&
                           (column.meaning.plain == "n" || column.meaning.plain == "number" ||
                            column.meaning.plain == "particlenumber");
    survey.candidates[field].column = {field, may_be_id ? ShareName{} : share_name(column.name)};
  }
  survey.sizes_in_order = std::ranges::adjacent_find(sizes, std::greater_equal{}) == sizes.end() ||
                          std::ranges::adjacent_find(sizes, std::less_equal{}) == sizes.end();
  return survey;
}

bool is_named_as_share(const Candidate& one) { return one.column.name.is_share; }

/// A lab's sheet gives one distribution in several forms, of which the cumulative ones need no pan.
std::optional<ShareColumn> best_named(const std::vector<Candidate>& candidates,
                                      std::optional<Reading> asked) {
  for (const Reading reading : {Reading::passing, Reading::oversize, Reading::retained, Reading::volume,
                                Reading::number, Reading::passing_by_number}) {
    for (const Candidate& one : candidates) {
      if (one.column.name.reading == reading && asked.value_or(reading) == reading) return one.column;
    }
  }
  return std::nullopt;
}

}  // namespace

std::string_view without_percent(std::string_view cell) {
  return cell.ends_with('%') ? trim(cell.substr(0, cell.size() - 1)) : cell;
}

std::optional<ShareColumn> find_shares(TableReader& rows, Role sizes, std::optional<Reading> asked,
                                       const LineReader& lines, std::set<std::size_t>& row_numbers) {
  const std::int64_t header = lines.line_number();
  const Columns& columns = rows.columns();
  TableSurvey survey = survey_table(rows, sizes);
  std::vector<Candidate>& candidates = survey.candidates;
  const bool has_shares = std::ranges::any_of(
      candidates, [](const auto& one) { return is_named_as_share(one) && one.numbers > 0; });
  std::erase_if(candidates, [&](const Candidate& one) {
    const std::size_t field = one.column.field;
    // "Number" is a count only after the sizes of a histogram.
    const bool may_count = is_named_as_share(one) && field > columns.field_of(sizes) && survey.sizes_in_order;
    if (one.counts_rows && one.numbers > 1 && !may_count) row_numbers.insert(field);
    const Meaning& meaning = columns.all()[field].meaning;
    return row_numbers.contains(field) || meaning.inert ||
           (meaning.role && meaning.role != Role::mass && meaning.role != Role::mass_density) ||
           (one.numbers == 0 && (has_shares || !is_named_as_share(one)));
  });

  if (auto named = best_named(candidates, asked)) {
    const std::string title = columns.title(named->field);
    if (std::ranges::count(candidates, title,
                           [&](const auto& one) { return columns.title(one.column.field); }) > 1)
      lines.fail_at(header, "two columns are named " + title);
    return named;
  }
  if (std::ranges::any_of(candidates, is_named_as_share)) {
    std::erase_if(candidates, std::not_fn(is_named_as_share));
  } else if (!asked) {
    std::erase_if(candidates,
                  [](const Candidate& one) { return std::ranges::count(one.follows_size, true) > 0; });
    if (candidates.empty() || !survey.sizes_in_order || columns.has(Role::x)) return std::nullopt;
  }
  if (!asked) {
    lines.fail_at(header,
                  fmt::format("the header does not say what {} is; set sizes.reading to \"number\" or "
                              "\"volume\" for a histogram, \"passing\", \"retained\" or \"oversize\" for "
                              "sieves, or \"list\" if each row is one particle",
                              columns.title(candidates[0].column.field)));
  }
  if (candidates.size() != 1) {
    lines.fail_at(
        header,
        fmt::format("sizes.reading = \"{}\" needs one column of shares beside the sizes, but there are {}",
                    reading_words[static_cast<int>(*asked)], candidates.size()));
  }
  return candidates[0].column;
}

}  // namespace carom
