#include "formats/frame_builder.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/interruption.hpp"
#include "formats/limits.hpp"

namespace carom {
namespace {

using IdAndRow = std::pair<std::int64_t, std::size_t>;

template <class T>
void reorder(std::vector<T>& values, const std::vector<IdAndRow>& order) {
  if (values.empty()) return;
  allow_interruption();
  std::vector<T> sorted(values.size());
  for (std::size_t i = 0; i < order.size(); ++i) sorted[i] = values[order[i].second];
  values = std::move(sorted);
}

/// To within the rounding of six significant digits, or of eight decimals as ASE writes them.
bool agree(double a, double b, double decimals = 1e-8) {
  return std::abs(a - b) <= 1e-5 * std::abs(a) + decimals;
}

}  // namespace

FrameBuilder::FrameBuilder(LineReader& lines, Columns columns, Frame& frame)
    : lines_(lines), columns_(std::move(columns)), frame_(frame) {
  columns_.check(lines_);
  if (!columns_.has(Role::x) || !columns_.has(Role::y)) {
    lines_.fail("no positions are among {}; name each, as in {}", columns_.titles(), choice_advice("x"));
  }
  if (columns_.has(Role::shape)) {
    lines_.fail(
        "{} gives the particles other shapes than spheres; to take them for spheres all the same, give {}",
        columns_.title(columns_.field_of(Role::shape)), choice_advice("shape", "false"));
  }
  if (columns_.has(Role::size)) {
    frame_.size_doubt = "its column of sizes may hold radii or diameters: say which, as in " +
                        choice_advice("radius", std::to_string(columns_.field_of(Role::size) + 1));
  }
  for (int axis = 0; axis < 3; ++axis) {
    const Role unwrapped = Role::unwrapped + axis;
    frame_.tells_image[axis] = columns_.has(unwrapped) || columns_.has(Role::image + axis);
    frame_.is_unwrapped[axis] =
        columns_.has(unwrapped) && columns_.field_of(unwrapped) == columns_.field_of(Role::x + axis);
  }
}

Vec3 FrameBuilder::vector(const Fields& row, Role first, const std::array<const char*, 3>& names) {
  Vec3 result;
  for (int axis = 0; axis < 3; ++axis) {
    if (columns_.has(first + axis)) result[axis] = lines_.real(columns_.in(row, first + axis), names[axis]);
  }
  return result;
}

void FrameBuilder::add(const Fields& row) {
  if (frame_.size() == max_particles) lines_.fail("the limit is {} particles", max_particles);
  frame_.position.push_back(vector(row, Role::x, {"x", "y", "z"}));
  frame_.line.push_back(lines_.line_number());
  if (frame_.tells_image != frame_.is_unwrapped) add_image(row);
  add_size_and_mass(row);
  add_motion(row);
  compare_repeats(row);
  if (columns_.has(Role::id)) ids_.push_back(lines_.integer(columns_.in(row, Role::id), "the id"));
  add_species(row);
}

void FrameBuilder::add_image(const Fields& row) {
  Vec3 turns;
  if (frame_.has_box()) {
    Vec3 travel = vector(row, Role::unwrapped, {"xu", "yu", "zu"}) - frame_.position.back();
    for (int axis = 0; axis < 3; ++axis) travel[axis] *= int{columns_.has(Role::unwrapped + axis)};
    turns = frame_.box.edges().fractions(travel);
  }
  Wraps& wraps = frame_.wraps.emplace_back();
  for (int axis = 0; axis < 3; ++axis) {
    if (!frame_.tells_image[axis] || frame_.is_unwrapped[axis]) continue;
    if (columns_.has(Role::image + axis))
      turns[axis] =
          static_cast<double>(lines_.integer(columns_.in(row, Role::image + axis),
                                             "the image flag (if it is none, set it to false in columns)"));
    if (!(std::abs(turns[axis]) <= 1e9)) lines_.fail("the particle is over 1e9 box lengths away");
    wraps[axis] = static_cast<std::int32_t>(std::lround(turns[axis]));
  }
}

void FrameBuilder::add_size_and_mass(const Fields& row) {
  const auto positive = [&](Role column, const char* what) {
    return columns_.has(column) ? lines_.positive(columns_.in(row, column), what) : 0;
  };
  double radius = positive(Role::radius, "the radius");
  const double diameter = positive(Role::diameter, "the diameter");
  if (radius == 0) radius = diameter / 2;
  if (diameter != 0 && std::abs(diameter - 2 * radius) > 0.01 * diameter) {
    lines_.fail("the radius {} and the diameter {} disagree", radius, diameter);
  }
  if (radius == 0) radius = std::sqrt(positive(Role::area, "the area") / std::numbers::pi);
  if (radius != 0) frame_.radius.push_back(radius);

  double mass = positive(Role::mass, "the mass");
  if (mass == 0 && columns_.has(Role::mass_density)) {
    const double density = positive(Role::mass_density, "the density");
    if (radius == 0) frame_.mass_density.push_back(density);
    mass = sphere_mass(density, radius);
  }
  if (mass > largest_magnitude || (mass != 0 && mass < smallest_magnitude)) {
    lines_.fail("the mass comes to {}, and the limits are {} and {}", mass, smallest_magnitude,
                largest_magnitude);
  }
  if (mass != 0) frame_.mass.push_back(mass);
}

void FrameBuilder::add_motion(const Fields& row) {
  if (columns_.has(Role::velocity))
    frame_.velocity.push_back(vector(row, Role::velocity, {"vx", "vy", "vz"}));
  if (columns_.has(Role::spin) || columns_.has(Role::spin + 1) || columns_.has(Role::spin + 2))
    frame_.spin.push_back(vector(row, Role::spin, {"the spin", "the spin", "the spin"}));
  if (!columns_.has(Role::momentum)) return;
  const Vec3 p = vector(row, Role::momentum, {"the momentum", "the momentum", "the momentum"});
  if (frame_.mass.empty()) {
    if (!columns_.has(Role::velocity)) frame_.momentum.push_back(p);
    return;
  }
  const double mass = frame_.mass.back();
  if (!columns_.has(Role::velocity)) return frame_.velocity.push_back({p.x / mass, p.y / mass, p.z / mass});
  const Vec3 v = frame_.velocity.back();
  for (int axis = 0; axis < 3; ++axis) {
    if (!agree(p[axis], mass * v[axis], 1e-8 * (1 + mass + std::abs(v[axis]))))
      warn_of_disagreement(columns_.field_of(Role::velocity), columns_.field_of(Role::momentum));
  }
}

void FrameBuilder::compare_repeats(const Fields& row) {
  for (const std::size_t field : columns_.repeats()) {
    const Role role = columns_.all()[field].meaning.role.value();
    const bool same_name = columns_.all()[field].meaning.rank == columns_.meaning(role).rank;
    const std::string_view used = columns_.in(row, role);
    const std::string_view other = field < row.size() ? row[field] : "";
    if (used == other || other.empty()) continue;
    const auto a = parse_number(used);
    const auto b = parse_number(other);
    if (a && b && (same_name ? a == b : agree(*a, *b))) continue;
    if (same_name) {
      lines_.fail(
          "two columns are named {}, and hold {} and {}; the key columns can choose one by its number",
          columns_.title(field), in_quotes(used), in_quotes(other));
    }
    warn_of_disagreement(columns_.field_of(role), field);
  }
}

void FrameBuilder::warn_of_disagreement(std::size_t used, std::size_t other) {
  if (!disagreeing_fields_.insert(other).second) return;
  frame_.account.warn("{0} and {1} disagree, first on line {2}; {0} is used", columns_.title(used),
                      columns_.title(other), lines_.line_number());
}

/// The index for a text that has not occurred yet.
std::int32_t FrameBuilder::new_species(std::string_view text, std::string_view label) {
  if (text.empty()) lines_.fail("the species is missing");
  if (!is_printable_name(text)) {
    lines_.fail("the species {} is not a name of up to {} bytes of UTF-8", in_quotes(text), max_name_bytes);
  }
  const std::string plain = folded(text.substr(0, text.find_last_not_of('.') + 1));
  for (auto [similar, end] = similar_names_.equal_range(plain); similar != end; ++similar) {
    const std::string& known = similar->second;
    if (composed(known) == composed(text)) return species_.at(known);
    // Types, and short names such as a and A, are meant to differ only in letter case.
    if (columns_.has(Role::type) || std::min(known.size(), text.size()) <= 2) continue;
    lines_.fail("the species {} and {} may be one; spell them alike, or tell them apart in a column 'type'",
                in_quotes(known), in_quotes(text));
  }
  if (species_.size() == max_species) lines_.fail("the limit is {} species", max_species);
  similar_names_.emplace(plain, text);
  labels_.emplace_back(label);
  return species_.emplace(text, species_.size()).first->second;
}

void FrameBuilder::add_species(const Fields& row) {
  const Role label = columns_.has(Role::name) ? Role::name : Role::element;
  const Role key = columns_.has(Role::type) ? Role::type : label;
  const std::string_view text = columns_.has(key) ? columns_.in(row, key) : "A";
  auto found = spellings_.find(text);
  if (found == spellings_.end())
    found = spellings_
                .emplace(text,
                         new_species(without_apostrophes(text), without_apostrophes(columns_.in(row, label))))
                .first;
  frame_.species.push_back(found->second);
}

void FrameBuilder::add_lines(std::size_t count) {
  Fields as_saved;
  for (std::size_t done = 0; done < count; ++done) {
    if (!lines_.next_content()) lines_.fail("the file ends after {} of {} particles", done, count);
    const Fields& words = lines_.words();
    // A no-break space is part of a name if only that gives the row its length.
    const std::size_t named = columns_.all().size();
    if (words.size() != named) split_words(lines_.line_as_saved(), as_saved);
    const Fields& row = words.size() != named && as_saved.size() == named ? as_saved : words;
    // Columns that nothing names are not read, but a row of another length has a value out of place.
    if (row_width_ == 0) {
      row_width_ = std::max(row.size(), columns_.width());
      columns_.extend(row_width_);
    }
    if (row.size() != row_width_) {
      lines_.fail("particle {} of {} should have {} columns, but the line has {}: {}", done + 1, count,
                  row_width_, row.size(), in_quotes(lines_.line()));
    }
    add(row);
  }
}

void FrameBuilder::order_particles() {
  if (std::adjacent_find(ids_.begin(), ids_.end(), std::greater_equal{}) == ids_.end()) return;
  std::vector<IdAndRow> order(ids_.size());
  for (std::size_t row = 0; row < order.size(); ++row) order[row] = {ids_[row], row};
  std::sort(order.begin(), order.end());
  reorder(ids_, order);
  reorder(frame_.line, order);
  if (const auto twin = std::adjacent_find(ids_.begin(), ids_.end()); twin != ids_.end()) {
    const auto row = twin - ids_.begin();
    lines_.fail_at(frame_.line[row + 1], "the id {} is on line {} too", *twin, frame_.line[row]);
  }
  reorder(frame_.position, order);
  reorder(frame_.wraps, order);
  reorder(frame_.velocity, order);
  reorder(frame_.spin, order);
  reorder(frame_.radius, order);
  reorder(frame_.mass, order);
  reorder(frame_.mass_density, order);
  reorder(frame_.momentum, order);
  reorder(frame_.species, order);
}

void FrameBuilder::order_species() {
  std::vector<std::pair<std::string, std::int32_t>> keys(species_.begin(), species_.end());
  const auto is_number = [](const auto& key) {
    return std::isfinite(parse_number(key.first).value_or(never));
  };
  if (std::all_of(keys.begin(), keys.end(), is_number)) {
    std::stable_sort(keys.begin(), keys.end(), [](const auto& a, const auto& b) {
      return parse_number(a.first) < parse_number(b.first);
    });
  }
  const bool labelled = std::all_of(labels_.begin(), labels_.end(), is_printable_name) &&
                        std::set(labels_.begin(), labels_.end()).size() == labels_.size();
  std::vector<std::int32_t> rank(keys.size());
  for (const auto& [key, index] : keys) {
    rank[index] = static_cast<std::int32_t>(frame_.species_names.size());
    frame_.species_names.push_back(labelled ? labels_[index] : key);
  }
  for (std::int32_t& species : frame_.species) species = rank[species];
}

void FrameBuilder::finish(char separator) {
  if (frame_.size() == 0) lines_.fail("there are no particles");
  lines_.check_thousands(separator);
  order_particles();
  order_species();
  columns_.describe(frame_.account);
  if (!frame_.momentum.empty()) frame_.velocity_doubt = "it has momenta but no masses";
  const bool is_flat = !columns_.has(Role::z) || (frame_.has_box() && frame_.box.length.z == 0);
  const Role motion = columns_.has(Role::velocity) ? Role::velocity : Role::momentum;
  if (!is_flat && columns_.has(motion) == columns_.has(motion + 2)) return;
  if (const auto stray = first_off_plane(frame_)) {
    lines_.fail_at(frame_.line[*stray], "{}, but this particle lies or moves out of the plane",
                   is_flat ? "the box has no depth" : "the velocity lacks its z column");
  }
  if (is_flat) flatten(frame_);
}

}  // namespace carom
