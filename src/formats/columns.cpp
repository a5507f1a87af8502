#include "formats/columns.hpp"

namespace carom {
namespace {

bool is_length(Role role) { return role < Role::image || (role >= Role::box && role <= Role::sieve); }

/// The first of the roles that are ways to give one quantity.
Role quantity_of(Role role) {
  if (role >= Role::type && role <= Role::element) return Role::type;
  if (role >= Role::diameter && role <= Role::mesh) return Role::diameter;
  if (role >= Role::momentum && role < Role::spin) return role + -3;
  return role == Role::mass_density ? Role::mass : role;
}

/// "a, b and 7 more" for a long list.
std::string first_few(std::vector<std::string> titles) {
  constexpr std::size_t shown = 30;
  const std::size_t count = titles.size();
  titles.resize(std::min(count, shown));
  return joined(titles, ", ") + (count > shown ? fmt::format(" and {} more", count - shown) : "");
}

constexpr std::string_view brightness = "not used: it is a brightness";

}  // namespace

std::string choice_advice(std::string_view quantity, std::string_view column) {
  return fmt::format("columns = {{ {0} = {1} }} in a config, or --column {0}={1}", quantity, column);
}

Columns::Columns(std::vector<Column> columns, const ColumnChoices& choices) : columns_(std::move(columns)) {
  places_.fill(-1);
  set_aside_misnomers();
  for (const ColumnChoice& choice : choices) choose(choice);
  place_roles();
}

Columns Columns::named(const Fields& names, Naming naming, const ColumnChoices& choices) {
  std::vector<Column> columns;
  for (const std::string_view name : names) columns.push_back({std::string(name), meaning_of(name, naming)});
  // pandas and R save a table's index in a first column with no name.
  if (names.size() > 1 && names[0].empty() && !names[1].empty()) columns[0].meaning.inert = true;
  return Columns(std::move(columns), choices);
}

void Columns::choose(const ColumnChoice& choice) {
  const Role role = role_of_quantity(choice.quantity);
  for (auto& [name, meaning, use, below] : columns_) {
    if (!meaning.role || meaning.rank < 0 || quantity_of(*meaning.role) != quantity_of(role)) continue;
    meaning.role.reset();
    use = "not used, as the key columns says";
  }
  if (choice.name.empty() && choice.number == 0) return;
  std::vector<Column*> found;
  if (choice.number > 0 && choice.number <= std::ssize(columns_)) found = {&columns_[choice.number - 1]};
  for (const auto spelling : {composed, folded}) {
    if (!found.empty() || choice.name.empty()) break;
    for (Column& column : columns_) {
      if (spelling(column.name) == spelling(trim(choice.name))) found.push_back(&column);
    }
  }
  if (found.size() != 1) {
    const std::string given = choice.name.empty() ? std::to_string(choice.number) : in_quotes(choice.name);
    fault_ =
        fmt::format("columns.{} is {}, but {}; the {} columns are {}", choice.quantity, given,
                    found.empty() ? "there is no such column" : "several have that name: give its number",
                    columns_.size(), titles());
    return;
  }
  Meaning& meaning = found[0]->meaning;
  if (meaning.rank < 0)
    fault_ = fmt::format("columns.{} names a column that another key has", choice.quantity);
  meaning = {
      .role = role, .rank = -1, .scaled = meaning.scaled, .plain = meaning.plain, .unit = meaning.unit};
  found[0]->use.clear();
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
  for (auto& [name, meaning, use, below] : columns_) {
    if (!meaning.role) continue;
    if (is_tracked && meaning.plain == "mass") use = brightness;
    if (!use.empty() || (is_coloured && meaning.plain == "r") ||
        (meaning.unofficial && officially_given[static_cast<int>(quantity_of(*meaning.role))]))
      meaning.role.reset();
  }
}

void Columns::place_roles() {
  for (std::size_t field = 0; field < columns_.size(); ++field) {
    const Meaning& own = columns_[field].meaning;
    if (own.role && (!has(*own.role) || own.rank < meaning(*own.role).rank))
      places_[static_cast<int>(*own.role)] = static_cast<int>(field);
  }
  for (std::size_t field = 0; field < columns_.size(); ++field) {
    const Meaning& own = columns_[field].meaning;
    if (!own.role) continue;
    const Role role = *own.role;
    const bool same_name = own.rank == meaning(role).rank;
    if (same_name && !own.inert && is_length(role) && role < Role::size) note_unit(own.unit);
    if (field != field_of(role) && (same_name || (role >= Role::velocity && role < Role::id)))
      repeats_.push_back(field);
  }
  // Wrapped positions have more digits to spare, so beside them unwrapped ones only tell the image.
  for (int axis = 0; axis < 3; ++axis) {
    const Role unwrapped = Role::unwrapped + axis;
    if (has(unwrapped) &&
        (!has(Role::x + axis) || meaning(Role::x + axis).scaled || meaning(unwrapped).scaled))
      places_[axis] = static_cast<int>(field_of(unwrapped));
  }
}

void Columns::note_unit(const std::string& unit) {
  if (unit.empty()) return;
  if (!unit_.empty() && unit_ != unit)
    fault_ = fmt::format("lengths are in both {} and {}; convert them to one unit", unit_, unit);
  unit_ = unit;
}

bool Columns::continue_names(const Fields& row) {
  bool found = false;
  for (std::size_t field = 0; field < std::min(row.size(), columns_.size()); ++field) {
    auto& [name, meaning, use, below] = columns_[field];
    if (!row[field].empty()) (below += ' ') += row[field];
    const std::string unit = meaning.role && is_length(*meaning.role) ? length_unit(row[field]) : "";
    if (meaning.role < Role::size && !meaning.inert) note_unit(unit);
    if (!unit.empty()) meaning.unit = unit;
    found = found || !unit.empty();
  }
  return found;
}

void Columns::assign(std::size_t field, std::string use) {
  columns_[field].use = std::move(use);
  columns_[field].meaning.role.reset();
}

std::string Columns::title(std::size_t field) const {
  return columns_[field].name.empty() ? fmt::format("column {}", field + 1) : in_quotes(columns_[field].name);
}

std::string Columns::titles() const {
  std::vector<std::string> all;
  while (all.size() < columns_.size()) all.push_back(title(all.size()));
  return first_few(std::move(all));
}

void Columns::check(const LineReader& lines) const {
  if (!is_sound()) lines.fail("{}", fault_);
  for (const auto& [first, what] :
       {std::pair{Role::velocity, "velocity"}, {Role::momentum, "momentum"}, {Role::box, "box"}}) {
    if (!has(Role::x) || (!has(first) && !has(first + 1) && !has(first + 2))) continue;
    // Disks may have a z and no motion along it.
    for (int axis = 0; axis < (first == Role::box ? 3 : 2); ++axis) {
      if (has(Role::x + axis) && !has(first + axis))
        lines.fail("the {} lacks its {} column; the key columns can name it, or set the others to false",
                   what, "xyz"[axis]);
    }
    if (has(first + 2) && !has(Role::z))
      lines.fail("the {} has a z column, but the position has none; name it with {}", what,
                 choice_advice("z"));
  }
}

std::size_t Columns::read_for(Role role) const {
  if (role == Role::diameter && has(Role::radius)) return field_of(Role::radius);
  if (role == Role::element && has(Role::name)) return field_of(Role::name);
  const bool is_second_best = role == Role::mass_density || (role >= Role::momentum && role < Role::spin);
  return field_of(is_second_best && has(quantity_of(role)) ? quantity_of(role) : role);
}

void Columns::describe(Account& account) const {
  std::vector<std::string> unclear;
  std::vector<std::string> unofficial;
  for (std::size_t field = 0; field < columns_.size(); ++field) {
    const auto& [name, meaning, assigned, below] = columns_[field];
    // The parts of an XYZ property share its name, and are shown as one column.
    const bool continues = field > 0 && !name.empty() && name == columns_[field - 1].name;
    const Role role = meaning.role.value_or(Role::size);
    std::string use = assigned;
    if (use == brightness) {
      account.warn(
          "beside 'ecc', 'signal' and 'raw_mass', the column 'mass' is a tracking program's brightness, so "
          "it is not used");
    } else if (!use.empty()) {
      // Whoever assigned it has said all.
    } else if (role == Role::size) {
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
  if (!unofficial.empty()) {
    account.warn("read {}, though the format defines no such name; the key columns can say otherwise",
                 joined(unofficial, ", "));
  }
  if (!unclear.empty()) {
    account.warnings.push_back("not used, since the meaning is unclear or Carom does not model it: " +
                               first_few(std::move(unclear)) +
                               "; the key columns can say what a column holds");
  }
}

}  // namespace carom
