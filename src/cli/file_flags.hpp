#pragma once

#include "cli/command.hpp"
#include "formats/size_table.hpp"

namespace carom::cli {

/// The arguments that say of a text file what a config's keys `columns`, `atom_style` and `reading` do.
class FileFlags {
 public:
  Option column_option();
  Option atom_style_option();
  Option reading_option();

  /// These throw `InputError`. The columns may be chosen for any of `quantities`.
  [[nodiscard]] FileKeys keys(const Fields& quantities) const;
  [[nodiscard]] std::optional<Reading> reading() const;
  void refuse_for_result(const std::string& file) const;

  /// Whether a size table takes these flags, and whether only that does.
  [[nodiscard]] bool may_be_for_sizes() const { return atom_style_.empty() && are_among(size_quantities); }
  [[nodiscard]] bool are_for_sizes() const {
    return !reading_.empty() || (may_be_for_sizes() && !are_among(particle_quantities));
  }

 private:
  [[nodiscard]] bool are_among(const Fields& quantities) const;

  std::vector<std::string> columns_;
  std::string atom_style_;
  std::string reading_;
};

}  // namespace carom::cli
