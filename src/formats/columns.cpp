#include "formats/columns.hpp"

#include <algorithm>

namespace carom {
namespace {

bool is_length(Role role) { return role <= Role::z || (role >= Role::box_x && role <= Role::sieve); }

/// The first of the roles that are ways to give one quantity.
Role quantity_of(Role role) {
  Role quantity = Role::x;
  for (const Role first : {Role::vx, Role::spin_x, Role::box_x, Role::radius, Role::mass, Role::id}) {
    if (first <= role) quantity = first;
  }
  return quantity;
}

/// "a, b and 7 more" for a long list.
std::string first_few(std::vector<std::string> titles) {
  constexpr std::size_t shown = 30;
  const std::size_t count = titles.size();
  titles.resize(std::min(count, shown));
  return joined(titles, ", ") + (count > shown ? fmt::format(" and {} more", count - shown) : "");
}

}  // namespace

Columns::Columns(std::vector<Column> columns) : columns_(std::move(columns)) {
  places_.fill(-1);
  set_aside_misnomers();
  place_roles();
}

Columns Columns::named(const Fields& names, Naming naming) {
  std::vector<Column> columns;
  for (const std::string_view name : names) columns.push_back({std::string(name), meaning_of(name, naming)});
  // pandas and R save a table's index in a first column with no name.
  if (!names.empty() && names[0].empty()) columns[0].meaning.inert = true;
  return Columns(std::move(columns));
}

void Columns::set_aside_misnomers() {
  const auto has_all = [&](const Fields& names) {
    return std::ranges::all_of(names, [&](std::string_view name) {
      return std::ranges::any_of(columns_, [&](const Column& one) { return one.meaning.plain == name; });
    });
  };
  const bool is_tracked = has_all({"mass", "ecc", "signal", "rawmass"});
  const bool is_coloured = has_all({"r", "g", "b"});
  std::array<bool, role_count> officially_given{};
  for (const Column& column : columns_) {
    if (column.meaning.role && !column.meaning.unofficial)
      officially_given[static_cast<int>(quantity_of(*column.meaning.role))] = true;
  }
  const bool has_other_size = std::ranges::any_of(columns_, [](const Column& one) {
    return one.meaning.plain != "r" &&
           (one.meaning.role == Role::radius || one.meaning.role == Role::diameter);
  });
  for (Column& column : columns_) {
    Meaning& meaning = column.meaning;
    if (!meaning.role) continue;
    if (is_tracked && meaning.plain == "mass") {
      column.use = "not used: it is a brightness";
      meaning.role.reset();
    } else if ((is_coloured && has_other_size && meaning.plain == "r") ||
               (meaning.unofficial && officially_given[static_cast<int>(quantity_of(*meaning.role))])) {
      meaning.role.reset();
    }
  }
  if (is_tracked) {
    warnings_.emplace_back(
        "beside 'ecc', 'signal' and 'raw_mass', the column 'mass' is a tracking program's brightness, so it "
        "is "
        "not used; the masses are equal unless something else gives them");
  }
}

void Columns::place_roles() {
  for (std::size_t field = 0; field < columns_.size(); ++field) {
    const Meaning& meaning = columns_[field].meaning;
    if (!meaning.role) continue;
    int& place = places_[static_cast<int>(*meaning.role)];
    if (place < 0 || meaning.rank < columns_[place].meaning.rank) place = static_cast<int>(field);
  }
  for (std::size_t field = 0; field < columns_.size(); ++field) {
    const Meaning& meaning = columns_[field].meaning;
    if (!meaning.role) continue;
    const Role role = *meaning.role;
    const bool same_name = meaning.rank == columns_[field_of(role)].meaning.rank;
    if (same_name && is_length(role)) note_unit(meaning.unit);
    if (field == field_of(role)) {
      width_ = field + 1;
    } else if (same_name || (role >= Role::vx && role < Role::id)) {
      repeats_.push_back({field, role, same_name});
    }
  }
}

void Columns::note_unit(const std::string& unit) {
  if (unit.empty()) return;
  if (!unit_.empty() && unit_ != unit) {
    fault_ = fmt::format("lengths are in both {} and {}; convert them to one unit", unit_, unit);
  }
  unit_ = unit;
}

bool Columns::take_units(const Fields& row) {
  bool found = false;
  for (Role role = Role::x; role <= Role::size; role = role + 1) {
    const std::string unit = is_length(role) ? length_unit(in(row, role)) : "";
    note_unit(unit);
    found = found || !unit.empty();
  }
  return found;
}

void Columns::extend(std::size_t count) { columns_.resize(std::max(count, columns_.size())); }

void Columns::assign(std::size_t field, std::string use) {
  columns_[field].use = std::move(use);
  columns_[field].meaning.role.reset();
  std::ranges::replace(places_, static_cast<int>(field), -1);
}

std::string_view Columns::in(const Fields& row, Role role) const {
  return field_of(role) < row.size() ? row[field_of(role)] : std::string_view{};
}

std::string Columns::title(std::size_t field) const {
  return columns_[field].name.empty() ? fmt::format("column {}", field + 1) : in_quotes(columns_[field].name);
}

void Columns::check(const LineReader& lines) const {
  if (!fault_.empty()) lines.fail("{}", fault_);
  for (const auto& [first, what] :
       {std::pair{Role::vx, "velocity"}, {Role::px, "momentum"}, {Role::box_x, "box"}}) {
    if (!has(first) && !has(first + 1) && !has(first + 2)) continue;
    for (int axis = 0; axis < 3; ++axis) {
      if (has(Role::x + axis) && !has(first + axis))
        lines.fail("the {} lacks its {} column", what, "xyz"[axis]);
    }
    if (has(first + 2) && has(Role::x) && !has(Role::z))
      lines.fail("the {} has a z column, but the position has none", what);
  }
}

std::size_t Columns::read_for(Role role) const {
  const bool is_momentum = role >= Role::px && role <= Role::pz;
  if (is_momentum && has(Role::vx)) return field_of(Role::vx);
  if (role == Role::mass_density && has(Role::mass)) return field_of(Role::mass);
  if (role == Role::diameter && has(Role::radius)) return field_of(Role::radius);
  if (role == Role::element && has(Role::name)) return field_of(Role::name);
  return field_of(role);
}

void Columns::describe(Account& account) const {
  std::vector<std::string> unclear;
  std::vector<std::string> unofficial;
  for (std::size_t field = 0; field < columns_.size(); ++field) {
    const auto& [name, meaning, assigned] = columns_[field];
    // The parts of an XYZ property share its name, and are shown as one column.
    const bool continues = field > 0 && !name.empty() && name == columns_[field - 1].name;
    const Role role = meaning.role.value_or(Role::size);
    std::string use = assigned;
    if (!use.empty()) {
      // Whoever assigned it has said all.
    } else if (role == Role::size || role == Role::sieve || !has(role)) {
      use = meaning.inert ? "not used" : "not used: its meaning is unclear, or not modelled";
      if (!meaning.inert && !continues) unclear.push_back(title(field));
    } else if (read_for(role) != field) {
      if (continues) continue;
      use = fmt::format("not used: {} is read instead", title(read_for(role)));
    } else {
      const bool is_label = (role == Role::name || role == Role::element) && has(Role::type);
      use = is_label ? "species name" : role_word(role);
      if (meaning.unofficial) unofficial.push_back(fmt::format("{} as {}", title(field), use));
    }
    if (!continues) {
      account.columns.push_back({name.empty() ? title(field) : printable(name), use});
    } else if (!account.columns.back().use.ends_with(use)) {
      account.columns.back().use += ", " + use;
    }
  }
  account.warnings.insert(account.warnings.end(), warnings_.begin(), warnings_.end());
  if (!unofficial.empty()) {
    account.warnings.push_back(
        fmt::format("read {}, though the format defines no such name; rename it if it is something else",
                    joined(unofficial, ", ")));
  }
  if (!unclear.empty()) {
    account.warnings.push_back("not used, since the meaning is unclear or Carom does not model it: " +
                               first_few(std::move(unclear)));
  }
}

}  // namespace carom
