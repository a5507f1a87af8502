#pragma once

#include <pugixml.hpp>

#include <functional>
#include <map>

#include "carom/dynamics/vec3.hpp"
#include "formats/line_reader.hpp"

namespace carom::dynamo {

using Node = pugi::xml_node;

/// A number in an attribute, or the name of a property that every particle has.
struct Quantity {
  double constant = 0;
  const std::vector<double>* each = nullptr;

  [[nodiscard]] double of(std::size_t id) const { return each == nullptr ? constant : (*each)[id]; }
  [[nodiscard]] double of(std::size_t a, std::size_t b) const { return (of(a) + of(b)) / 2; }
};

/// The elements of a DynamO config, and the numbers in them. What is missing or wrong is refused with its
/// line.
class ConfigFile {
 public:
  /// Reads all of `lines`, which must not have moved yet.
  explicit ConfigFile(LineReader& lines);

  /// A part of <Simulation>; an empty node if there is none.
  [[nodiscard]] Node section(const char* name) const { return simulation_.child(name); }
  [[nodiscard]] Node simulation() const { return simulation_; }
  /// DynamO numbers particles by their place in the file.
  [[nodiscard]] const std::vector<Node>& particles() const { return particles_; }
  [[nodiscard]] std::int64_t line_of(Node node) const { return line_at(node.offset_debug()); }

  [[nodiscard]] Node child(Node parent, const char* name) const;
  [[nodiscard]] std::string_view text(Node node, const char* attribute) const;
  [[nodiscard]] std::string_view type(Node node) const { return text(node, "Type"); }
  [[nodiscard]] double real(Node node, const char* attribute) const;
  [[nodiscard]] double real_or(Node node, const char* attribute, double otherwise) const;
  [[nodiscard]] double positive(Node node, const char* attribute) const;
  /// A whole number from `least` to `most`.
  [[nodiscard]] std::uint32_t whole(Node node, const char* attribute, std::size_t least,
                                    std::size_t most) const;
  [[nodiscard]] std::uint32_t id(Node node, const char* attribute) const;
  [[nodiscard]] Vec3 vector(Node node) const;
  /// Positive for every particle.
  Quantity quantity(Node node, const char* attribute);

  template <class... Args>
  [[noreturn]] void fail(Node node, fmt::format_string<Args...> format, Args&&... args) const {
    lines_.fail_at(line_of(node), format, std::forward<Args>(args)...);
  }
  /// Says that the element has `what`, such as "spin", which Carom lacks.
  [[noreturn]] void lacks(Node node, std::string_view what) const;

 private:
  [[nodiscard]] std::int64_t line_at(std::ptrdiff_t offset) const;
  /// The attribute, with the reader set to speak of its line.
  [[nodiscard]] std::string_view number_text(Node node, const char* attribute) const;

  LineReader& lines_;
  std::string text_;
  std::vector<std::ptrdiff_t> line_starts_;
  pugi::xml_document document_;
  Node simulation_;
  std::vector<Node> particles_;
  std::map<std::string, std::vector<double>, std::less<>> properties_;
};

/// Such as "the Interaction 'Bulk'".
std::string title(Node node);

/// Particles, in increasing order.
using Ids = std::vector<std::uint32_t>;

/// Those of the element's IDRange.
Ids ids_in(const ConfigFile& file, Node owner);

/// Stands for every pair with one particle in each list. Where the lists overlap, that includes a particle
/// and itself, which is how DynamO gives it a size.
using BlockVisitor = std::function<void(const Ids& some, const Ids& others)>;

/// The blocks that make up the element's IDPairRange. They may overlap.
void for_each_block(const ConfigFile& file, Node owner, const BlockVisitor& visit_block,
                    const std::function<void(const Ids&)>& visit_selves);

}  // namespace carom::dynamo
