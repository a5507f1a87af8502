#include <algorithm>
#include <tuple>

#include "formats/lammps.hpp"

namespace carom {
namespace {

class DataFile {
 public:
  DataFile(LineReader& lines, const FileKeys& keys, Frame& frame)
      : lines_(lines), keys_(keys), frame_(frame) {}

  void read() {
    while (lines_.next()) {
      read_comment(words_of(comment_of(lines_.line())));
      const Fields& words = lines_.words();
      if (words.empty() || is_comment(words[0])) continue;
      const bool is_heading =
          std::ranges::none_of(words, [](auto word) { return parse_number(word).has_value(); });
      if (!is_heading && !surplus_.empty())
        lines_.fail("there are more than the {} that the header gives", surplus_);
      surplus_.clear();
      // The first line is a title, whatever it says.
      if (is_heading && (atom_count_ || box_.given[0])) {
        read_section(lower_case(joined(words, " ")));
      } else if (!in_unused_section_) {
        read_header_line(words);
      }
    }
    if (ids_.empty()) lines_.fail_at(0, "the file has no Atoms section");
    if (bond_count_ > frame_.bond_types.size()) lines_.fail_at(0, "the file has no Bonds section");
    apply_masses();
    name_species();
    if (frame_.box.dimensions == 2) flatten(frame_);
    box_.settle(frame_, false);
  }

 private:
  using Labels = std::map<std::string, std::int64_t, std::less<>>;

  /// Carom's own files name their types and their walls in comments.
  void read_comment(const Fields& words) {
    if (words.size() == 3 && words[0] == "type") type_names_[std::string(words[1])] = words[2];
    if (words.size() != 4 || words[0] != "boundary") return;
    const Fields flags(words.begin() + 1, words.end());
    if (std::ranges::all_of(flags, [](std::string_view flag) { return flag == "p" || flag == "f"; }))
      parse_boundary(lines_, flags, frame_);
  }

  void refuse_shapes(const std::string& word) const {
    if (is_among(word, "ellipsoids lines triangles bodies"))
      lines_.fail("the file has {}, and Carom's particles are spheres", word);
  }

  void read_header_line(const Fields& words) {
    const std::string last = lower_case(words.back());
    if (words.size() == 2 && last == "atoms") {
      atom_count_ = lines_.count(words[0]);
    } else if (words.size() == 2 && last == "bonds") {
      bond_count_ = std::max<std::int64_t>(lines_.integer(words[0], "the number of bonds"), 0);
    } else if (words.size() == 4 && last.size() == 3 && last[0] >= 'x' && last[0] <= 'z' &&
               last.ends_with("hi")) {
      box_.read(lines_, last[0] - 'x', words);
    } else if (last == "avec" || last == "bvec" || last == "cvec") {
      box_.read_edge(lines_, last[0] - 'a', words);
    } else if (words.size() == 5 && last == "origin") {
      for (int axis = 0; axis < 3; ++axis) box_.low[axis] = lines_.real(words[axis], "the origin");
    } else if (last == "yz") {
      if (words.size() != 6) lines_.fail("expected three tilts, and then 'xy xz yz'");
      box_.tilt = {lines_.real(words[0], "the tilt xy"), lines_.real(words[1], "the tilt xz"),
                   lines_.real(words[2], "the tilt yz")};
    } else if (lines_.line_number() > 1 && !is_among(last, "types angles dihedrals impropers atom")) {
      if (words.size() == 2) refuse_shapes(last);
      lines_.pass_over("a title or an unknown line");
    }
  }

  void read_section(const std::string& name) {
    in_unused_section_ = false;
    refuse_shapes(name);
    if (name == "atoms") return read_atoms();
    if (name == "velocities") return read_velocities();
    if (name == "bonds") return read_bonds();
    if (name == "masses") return read_masses();
    if (name == "atom type labels") return read_labels(atom_labels_);
    if (name == "bond type labels") return read_labels(bond_labels_);
    // Above the box, this is only a line of text.
    in_unused_section_ = box_.given[1];
    frame_.account.warn("the section {} is not used, since {}", in_quotes(lines_.line()),
                        name.ends_with("coeffs")                       ? "particles are hard"
                        : is_among(name, "angles dihedrals impropers") ? "chains are freely jointed"
                                                                       : "Carom does not model it");
  }

  /// The next row of a section that has a type and one value in each.
  bool next_row_of_type() {
    if (!lines_.next_content()) return false;
    const Fields& row = lines_.words();
    if (row.size() == 2 && (parse_number(row[0]) || parse_number(row[1]))) return true;
    lines_.put_back();
    return false;
  }

  void read_labels(Labels& labels) {
    while (next_row_of_type()) {
      const Fields& row = lines_.words();
      labels[std::string(row[1])] = lines_.integer(row[0], "the type");
    }
  }

  std::int64_t type_number(const Labels& labels, std::string_view word) {
    const auto found = labels.find(word);
    return found == labels.end() ? lines_.integer(word, "the type") : found->second;
  }

  void read_masses() {
    has_masses_ = true;
    while (next_row_of_type()) {
      const Fields& row = lines_.words();
      if (!comment_of(lines_.line()).empty()) type_names_[std::string(row[0])] = comment_of(lines_.line());
      mass_rows_.push_back({std::string(row[0]), std::string(row[1]), lines_.line_number()});
    }
  }

  void apply_masses() {
    if (!has_masses_) return;
    if (!frame_.mass.empty()) {
      frame_.account.notes.emplace_back("the masses come from each atom's density, not from Masses");
      return;
    }
    std::map<std::int64_t, double> by_type;
    for (const auto& [type, mass, line] : mass_rows_) {
      lines_.speak_of_line(line);
      by_type[type_number(atom_labels_, type)] = lines_.positive(mass, "the mass");
    }
    for (std::size_t i = 0; i < frame_.size(); ++i) {
      lines_.speak_of_line(frame_.line[i]);
      const std::string& type = frame_.species_names[frame_.species[i]];
      const auto found = by_type.find(type_number(atom_labels_, type));
      if (found == by_type.end()) lines_.fail("the section Masses lacks the type {}", in_quotes(type));
      frame_.mass.push_back(found->second);
    }
    frame_.account.columns.push_back({"Masses", "mass"});
  }

  /// Numbered types take their labels, or else the comments in Masses, if those tell them all apart.
  void name_species() {
    for (const auto& [label, number] : atom_labels_) type_names_[std::to_string(number)] = label;
    std::vector<std::string> names;
    for (const std::string& type : frame_.species_names) {
      const std::string& name = type_names_[type];
      if (!parse_number(type) || !is_printable_name(name) || std::ranges::count(names, name) > 0) return;
      names.push_back(name);
    }
    frame_.species_names = std::move(names);
    frame_.species_are_numbered = true;
  }

  void read_atoms() {
    if (!ids_.empty()) lines_.fail("there are two Atoms sections");
    if (!atom_count_) lines_.fail("the header lacks the line 'N atoms'");
    if (!box_.given[0] || !box_.given[1]) lines_.fail("the header lacks 'xlo xhi' or 'ylo yhi'");
    if (!box_.given[2]) std::tie(box_.low.z, box_.length.z) = std::pair{-0.5, 1.0};
    frame_.box.length = box_.length;
    FrameBuilder builder(lines_, atom_columns(lines_, keys_, {has_masses_, bond_count_ > 0}), frame_);
    builder.add_lines(*atom_count_);
    builder.finish();
    ids_ = builder.ids();
    surplus_ = fmt::format("{} atoms", ids_.size());
  }

  std::uint32_t index_of(std::string_view word) {
    const std::int64_t id = lines_.integer(word, "the id");
    const auto found = std::lower_bound(ids_.begin(), ids_.end(), id);
    if (found == ids_.end() || *found != id) lines_.fail("no atom has the id {}", id);
    return static_cast<std::uint32_t>(found - ids_.begin());
  }

  void read_velocities() {
    if (ids_.empty()) lines_.fail("Velocities must come after Atoms");
    frame_.velocity.assign(ids_.size(), {});
    std::vector<bool> seen(ids_.size());
    for (std::size_t done = 0; done < ids_.size(); ++done) {
      if (!lines_.next_content() || (lines_.words().size() != 4 && lines_.words().size() != 7))
        lines_.fail("expected velocity {} of {}, as id vx vy vz [wx wy wz]", done + 1, ids_.size());
      const Fields& row = lines_.words();
      const std::size_t i = index_of(row[0]);
      if (seen[i]) lines_.fail("atom {} has two velocities", ids_[i]);
      seen[i] = true;
      frame_.velocity[i] = {lines_.real(row[1], "vx"), lines_.real(row[2], "vy"), lines_.real(row[3], "vz")};
      if (row.size() == 4) continue;
      frame_.spin.resize(ids_.size());
      frame_.spin[i] = {lines_.real(row[4], "wx"), lines_.real(row[5], "wy"), lines_.real(row[6], "wz")};
    }
    frame_.account.columns.push_back({"Velocities", frame_.spin.empty() ? "vx, vy, vz" : "vx, vy, vz, spin"});
    surplus_ = fmt::format("{} atoms", ids_.size());
  }

  /// They are put in the order of their atoms, so that the order of the rows does not matter.
  void read_bonds() {
    if (ids_.empty()) lines_.fail("Bonds must come after Atoms");
    if (!frame_.bond_types.empty()) lines_.fail("there are two Bonds sections");
    std::vector<std::tuple<std::uint32_t, std::uint32_t, std::int64_t, std::int64_t>> rows;
    while (rows.size() < bond_count_) {
      if (!lines_.next_content() || lines_.words().size() != 4)
        lines_.fail("expected bond {} of {}, as id type atom atom", rows.size() + 1, bond_count_);
      const Fields& row = lines_.words();
      const auto [first, second] = std::minmax({index_of(row[2]), index_of(row[3])});
      if (first == second) lines_.fail("atom {} is bonded to itself", ids_[first]);
      rows.emplace_back(first, second, lines_.line_number(), type_number(bond_labels_, row[1]));
    }
    std::sort(rows.begin(), rows.end());
    std::vector<Bond>& bonds = frame_.interactions.bonds;
    for (const auto& [first, second, line, type] : rows) {
      if (!bonds.empty() && bonds.back() == Bond{first, second})
        lines_.fail_at(line, "atoms {} and {} have a bond already", ids_[first], ids_[second]);
      bonds.push_back({first, second});
      frame_.bond_types.push_back(type);
    }
    frame_.account.columns.push_back({"Bonds", "bonds"});
    surplus_ = fmt::format("{} bonds", bond_count_);
  }

  struct MassRow {
    std::string type;
    std::string mass;
    std::int64_t line;
  };

  LineReader& lines_;
  const FileKeys& keys_;
  Frame& frame_;
  bool in_unused_section_ = false;
  std::map<std::string, std::string> type_names_;
  std::optional<std::size_t> atom_count_;
  std::size_t bond_count_ = 0;
  LammpsBox box_;
  std::vector<std::int64_t> ids_;
  Labels atom_labels_;
  Labels bond_labels_;
  bool has_masses_ = false;
  /// As text, since they are read only if the atoms have no masses of their own.
  std::vector<MassRow> mass_rows_;
  /// Just after a section whose length the header gives: that length, such as "8 atoms".
  std::string surplus_;
};

}  // namespace

bool read_lammps_data(LineReader& lines, const FileKeys& keys, Frame* frame) {
  if (lines.line_number() != 0) return false;
  if (frame == nullptr) return lines.next();
  DataFile(lines, keys, *frame).read();
  return true;
}

}  // namespace carom
