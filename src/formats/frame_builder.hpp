#pragma once

#include <map>
#include <set>

#include "formats/columns.hpp"
#include "formats/frame.hpp"

namespace carom {

/// Turns rows of any format into the particles of a frame.
class FrameBuilder {
 public:
  /// The box should be in `frame` by the time of `finish`. The reader must be on the line that names the
  /// columns.
  FrameBuilder(LineReader& lines, Columns columns, Frame& frame);

  /// Adds the reader's current line.
  void add(const Fields& row);
  /// Adds the next `count` lines of words.
  void add_lines(std::size_t count);
  /// Orders the particles by id and the species by number or name, and settles the dimensions.
  void finish(char separator = ' ');

  /// Sorted by `finish`; empty if the file has none.
  [[nodiscard]] const std::vector<std::int64_t>& ids() const { return ids_; }

 private:
  Vec3 vector(const Fields& row, Role first, const std::array<const char*, 3>& names);
  void add_image(const Fields& row);
  void add_size_and_mass(const Fields& row);
  void add_motion(const Fields& row);
  void compare_repeats(const Fields& row);
  void warn_of_disagreement(std::size_t used, std::size_t other);
  std::int32_t new_species(std::string_view text, std::string_view label);
  void add_species(const Fields& row);
  void order_particles();
  void order_species();

  LineReader& lines_;
  Columns columns_;
  Frame& frame_;
  std::size_t row_width_ = 0;
  std::vector<std::int64_t> ids_;
  /// By the text that tells species apart, which `labels_` may give a better name.
  std::map<std::string, std::int32_t, std::less<>> species_;
  std::vector<std::string> labels_;
  /// Also by other encodings of that text.
  std::map<std::string, std::int32_t, std::less<>> spellings_;
  /// The texts of `species_`, by what `folded` makes of them.
  std::multimap<std::string, std::string> similar_names_;
  std::set<std::size_t> disagreeing_fields_;
};

}  // namespace carom
