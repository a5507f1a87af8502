#include "formats/size_parts.hpp"

#include <functional>

namespace carom {

bool rise_or_fall(const std::vector<double>& sizes) {
  return std::ranges::adjacent_find(sizes, std::greater_equal{}) == sizes.end() ||
         std::ranges::adjacent_find(sizes, std::less_equal{}) == sizes.end();
}

std::string_view without_percent(std::string_view cell) {
  return cell.ends_with('%') ? trim(cell.substr(0, cell.size() - 1)) : cell;
}

void ShareSearch::add(const Fields& row) {
  tallies_.resize(columns_.all().size());
  for (std::size_t field = 0; field < row.size(); ++field) {
    const auto value = parse_number(without_percent(row[field]));
    tallies_[field].numbers += int{value.has_value()};
    for (const int from : {0, 1})
      tallies_[field].row_numbers[from] += int{value == static_cast<double>(sizes_.size() + from)};
  }
  const std::string_view size = columns_.in(row, size_role_);
  sizes_.push_back(parse_number(size.substr(0, size.find_last_of("0123456789") + 1)).value_or(0));
}

bool ShareSearch::numbers_rows(std::size_t field) const {
  return sizes_.size() > 1 && field < tallies_.size() &&
         std::ranges::max(tallies_[field].row_numbers) == sizes_.size();
}

ShareName ShareSearch::name_of(std::size_t field) const {
  const Columns::Column& column = columns_.all()[field];
  // Before the sizes, these may as well be each particle's own number.
  const bool may_be_id = field < columns_.field_of(size_role_) &&
                         column.name.find('%') == std::string::npos &&
                         is_among(column.meaning.plain, "n number particlenumber");
  return may_be_id ? ShareName{} : share_name(column.name + column.below);
}

std::optional<std::size_t> ShareSearch::choose(std::optional<Reading> asked, const LineReader& lines,
                                               std::int64_t header) const {
  const bool may_be_histogram = rise_or_fall(sizes_);
  std::vector<std::size_t> fields;
  for (std::size_t field = 0; field < tallies_.size(); ++field) {
    const Meaning& meaning = columns_.all()[field].meaning;
    const bool is_named = name_of(field).is_share;
    if (meaning.inert || (meaning.role && (meaning.role < Role::mass || meaning.role > Role::share)))
      continue;
    if (numbers_rows(field) ? is_named && may_be_histogram : is_named || tallies_[field].numbers > 0)
      fields.push_back(field);
  }
  const auto keep_if_any = [&](const auto& test) {
    if (std::ranges::none_of(fields, test)) return false;
    std::erase_if(fields, std::not_fn(test));
    return true;
  };
  const bool is_chosen = columns_.has(Role::share);
  const bool is_named = keep_if_any([&](std::size_t field) { return name_of(field).is_share; });
  keep_if_any([&](std::size_t field) { return tallies_[field].numbers > 0; });
  if (is_chosen) fields = {columns_.field_of(Role::share)};
  if (!asked && !is_chosen && !is_named && (fields.empty() || !may_be_histogram || columns_.has(Role::x)))
    return std::nullopt;
  if (fields.empty())
    lines.fail_at(header, "sizes.reading needs rows with a column of shares beside the sizes");
  // A lab's sheet gives one distribution in several forms, of which the cumulative ones need no pan.
  for (const Reading form : {Reading::passing, Reading::oversize, Reading::retained, Reading::volume,
                             Reading::number, Reading::passing_by_number}) {
    if (asked.value_or(form) != form ||
        !keep_if_any([&](std::size_t field) { return name_of(field).reading == form; }))
      continue;
    keep_if_any(
        [&, title = columns_.title(fields[0])](std::size_t field) { return columns_.title(field) == title; });
    break;
  }
  const std::string choice =
      fmt::format("{} columns may hold the shares, so choose one, as in {}", fields.size(),
                  choice_advice("share", std::to_string(fields[0] + 1)));
  if (!asked && !name_of(fields[0]).reading) {
    lines.fail_at(header,
                  "the header does not say what {} is; {}, or to \"list\" if each row is one particle{}",
                  columns_.title(fields[0]), reading_advice, fields.size() > 1 ? "; " + choice : "");
  }
  if (fields.size() > 1) lines.fail_at(header, "{}", choice);
  return fields[0];
}

}  // namespace carom
