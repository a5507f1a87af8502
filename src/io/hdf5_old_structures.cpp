// Walks the groups, object headers and chunk indexes of a file that has no checksums. Every length must lie
// within what holds it, and no two parts may share a byte, which also rules out loops.

#include <map>
#include <optional>
#include <set>
#include <tuple>

#include "io/hdf5_bytes.hpp"

namespace carom::h5 {
namespace {

using namespace std::string_view_literals;
using Size = std::uint64_t;

constexpr Size no_address = ~Size{0};

enum Message : Size {
  dataspace = 1,
  link_info = 2,
  datatype = 3,
  old_fill_value = 4,
  fill_value = 5,
  storage_layout = 8,
  filters = 11,
  attribute = 12,
  continuation = 16,
  symbol_table = 17,
};

/// The first byte of a type: its version, 1, and its class.
enum TypeKind : Size {
  whole_number = 0x10,
  real_number = 0x11,
  fixed_text = 0x13,
  reference = 0x17,
  of_variable_length = 0x19
};

/// The bytes of one value.
Size size_of_type(Fields type) {
  // Only another program can have added a compound, an array or an enumeration, and Carom reads none.
  const bool is_foreign = type.left() > 24;
  const Size kind = type.number(1);
  const Size bits = type.number(3);
  const Size size = type.number(4);
  const auto is_integer = [&](Size bytes) { return type.number(2) == 0 && type.number(2) == 8 * bytes; };
  switch (is_foreign ? 0 : kind) {
    case whole_number:
      type.require(size >= 1 && size <= 8 && (bits & ~Size{9}) == 0 && is_integer(size));
      break;
    case real_number:
      type.require((size == 8 && (bits | 1) == 0x3f21) || (size == 4 && (bits | 1) == 0x1f21));
      // Where IEEE 754 has the exponent and the mantissa.
      type.expect(size == 8 ? "\0\0\x40\0\x34\x0b\0\x34\xff\x03\0\0"sv
                            : "\0\0\x20\0\x17\x08\0\x17\x7f\0\0\0"sv);
      break;
    case fixed_text:
      type.require(size > 0 && (bits & ~Size{0x13}) == 0);
      break;
    case reference:
      type.require(size == 8 + 4 * bits && bits <= 1);
      break;
    case of_variable_length:
      type.require(size == 16 && (bits & ~Size{0x131}) == 0);
      // A text is made of bytes.
      type.require(size_of_type(type) == 1 || bits == 0);
      break;
    default:
      type.require(is_foreign);
  }
  return size;
}

struct Extent {
  std::vector<Size> sides;
  /// A double, which cannot overflow.
  double values = 1;

  explicit Extent(Fields space) {
    const Size version = space.number(1);
    sides.resize(space.number(1));
    const Size has_limits = space.number(1);
    space.require((version == 1 || version == 2) && sides.size() <= 32 && has_limits <= 1);
    const bool is_null = space.number(version == 1 ? 5 : 1) == 2 && version == 2;
    if (is_null) values = 0;
    for (Size& side : sides) values *= static_cast<double>(side = space.number(8));
    for (const Size side : sides) space.require(has_limits == 0 || space.number(8) >= side);
  }
};

void check_attribute(Fields message) {
  const Size version = message.number(1);
  message.require(version >= 1 && version <= 3 && message.number(1) == 0);
  const std::array sizes{message.number(2), message.number(2), message.number(2)};
  if (version == 3) message.take(1);
  const auto part = [&](Size size) { return version == 1 ? message.take_padded(size) : message.take(size); };
  message.require(sizes[0] > 0 && part(sizes[0]).text().find('\0') == sizes[0] - 1);
  const auto each = static_cast<double>(size_of_type(part(sizes[1])));
  const Extent extent(part(sizes[2]));
  message.require(each * extent.values <= static_cast<double>(message.left()));
}

void check_fill_value(Fields message) {
  const Size version = message.number(1);
  if (version == 3) return message.require((message.number(1) & 0x20) == 0);
  message.take(2);
  if (message.number(1) != 0) message.take(message.number(4));
}

class Walk {
 public:
  explicit Walk(const JournaledFile& file) : file_(file) {
    const auto bytes = claim(0, 96);
    Fields superblock(Bytes(bytes).subspan(8), "the superblock");
    // Addresses and lengths of 8 bytes, and the usual sizes of a group's nodes.
    superblock.expect("\0\0\0\0\0\x08\x08\0\x04\0\x10\0"sv);
    superblock.take(4);
    superblock.require(superblock.number(8) == 0 && superblock.number(8) == no_address);
    superblock.take(8);
    superblock.require(superblock.number(8) == no_address);
    superblock.take(8);
    add_entry(superblock);
    while (!waiting_.empty()) {
      const Size address = waiting_.back();
      waiting_.pop_back();
      if (objects_.insert(address).second) check_object(address);
    }
  }

 private:
  /// What the keys of a B-tree mean, and what to do with each child of its leaves.
  struct Tree {
    Size kind;
    Size most_children;
    Size key_bytes;
    std::function<void(Fields key)> check_key;
    std::function<void(Fields key, Size child)> check_leaf;
  };

  void occupy(Size address, Size size) {
    if (size == 0) return;
    const auto next = parts_.upper_bound(address);
    if (address > file_.size() || size > file_.size() - address) throw RunError("a part lies past its end");
    if ((next != parts_.end() && next->first < address + size) ||
        (next != parts_.begin() && std::prev(next)->second > address))
      throw RunError("two of its parts overlap");
    // Neighbours are merged, so that the chunks of a long run take no memory.
    if (next != parts_.begin() && std::prev(next)->second == address) {
      std::prev(next)->second += size;
    } else {
      parts_.emplace_hint(next, address, address + size);
    }
  }

  std::vector<std::byte> claim(Size address, Size size) {
    occupy(address, size);
    return bytes_at(file_, address, size);
  }

  /// A group's entry, after its name.
  void add_entry(Fields& entry) {
    const Size address = entry.number(8);
    const bool is_soft_link = entry.number(4) == 2;
    entry.require(is_soft_link == (address == no_address));
    entry.take(20);
    if (!is_soft_link) waiting_.push_back(address);
  }

  void check_object(Size address) {
    // A continued run has added newer objects, which have checksums.
    const auto prefix = bytes_at(file_, address, 16);
    Fields header(prefix, "an object header");
    if (header.text().starts_with("OHDR")) return;
    header.expect("\x01\0"sv);
    Size messages = header.number(2);
    header.take(4);
    occupy(address, 16);
    std::vector<std::vector<std::byte>> blocks{claim(address + 16, header.number(4))};
    std::map<Size, Fields> found;
    for (std::size_t block = 0; block < blocks.size(); ++block) {
      for (Fields rest(blocks[block], "an object header"); rest.left() > 0; --messages) {
        const Size kind = rest.number(2);
        const Size size = rest.number(2);
        const bool is_shared = (rest.number(4) & 2) != 0;
        Fields message = rest.take(size);
        rest.require(!is_shared && size % 8 == 0);
        if (kind == attribute) check_attribute(message);
        if (kind == fill_value) check_fill_value(message);
        if (kind == old_fill_value) message.take(message.number(4));
        if (kind == continuation) {
          const Size next = message.number(8);
          blocks.push_back(claim(next, message.number(8)));
        }
        const bool is_first = found.emplace(kind, message).second;
        rest.require(is_first || (kind != dataspace && kind != datatype && kind != storage_layout));
      }
    }
    header.require(messages == 0);
    if (found.contains(symbol_table)) return check_group(found.at(symbol_table));
    const std::size_t parts = found.count(dataspace) + found.count(datatype) + found.count(storage_layout);
    header.require(parts == (found.contains(link_info) ? 0 : 3));
    if (parts == 0) return;
    check_dataset(found.at(storage_layout), Extent(found.at(dataspace)), size_of_type(found.at(datatype)),
                  found.contains(filters));
  }

  void check_tree(Size address, const Tree& tree, std::optional<Size> expected_level = {}) {
    const auto bytes = claim(address, 24 + tree.most_children * (tree.key_bytes + 8) + tree.key_bytes);
    Fields node(bytes, "an index");
    node.expect("TREE");
    node.require(node.number(1) == tree.kind);
    const Size level = node.number(1);
    const Size children = node.number(2);
    node.require(level == expected_level.value_or(level) && children <= tree.most_children &&
                 (children > 0 || level == 0));
    node.take(16);
    for (Size k = 0; k < children; ++k) {
      const Fields key = node.take(tree.key_bytes);
      tree.check_key(key);
      level == 0 ? tree.check_leaf(key, node.number(8)) : check_tree(node.number(8), tree, level - 1);
    }
    if (children > 0) tree.check_key(node.take(tree.key_bytes));
  }

  /// The names of a group's members.
  std::vector<std::byte> check_heap(Size address) {
    const auto bytes = claim(address, 32);
    Fields heap(bytes, "a list of names");
    heap.expect("HEAP\0\0\0\0"sv);
    const Size size = heap.number(8);
    Size free = heap.number(8);
    std::vector<std::byte> names = claim(heap.number(8), size);
    // The list of free blocks ends with 1.
    for (Size room = size; free != 1;) {
      Fields block(names, "a list of names");
      block.take(free);
      const Size left = block.left();
      free = block.number(8);
      const Size length = block.number(8);
      block.require(length >= 16 && length <= std::min(left, room));
      room -= length;
    }
    return names;
  }

  void check_group(Fields message) {
    const Size root = message.number(8);
    const std::vector<std::byte> bytes = check_heap(message.number(8));
    const Fields names(bytes, "a list of names");
    const auto check_name = [&](Fields offset) {
      names.require(names.text().find('\0', offset.number(8)) != std::string_view::npos);
    };
    const auto check_entries = [&](Fields /*key*/, Size address) {
      const auto stored = claim(address, 8 + 8 * 40);
      Fields entries(stored, "a group");
      entries.expect("SNOD\x01\0"sv);
      for (Size count = entries.number(2); count > 0; --count) {
        check_name(entries.take(8));
        add_entry(entries);
      }
    };
    check_tree(root, {0, 32, 8, check_name, check_entries});
  }

  void check_dataset(Fields layout, const Extent& extent, Size value_bytes, bool is_filtered) {
    const double bytes = extent.values * static_cast<double>(value_bytes);
    layout.require(layout.number(1) == 3 && (is_filtered || bytes <= static_cast<double>(file_.size())));
    const Size storage = layout.number(1);
    if (storage == 0)
      return layout.require(static_cast<double>(layout.take(layout.number(2)).left()) == bytes);
    if (storage == 1) {
      const Size address = layout.number(8);
      const Size size = layout.number(8);
      layout.require(static_cast<double>(size) == bytes);
      if (address != no_address) occupy(address, size);
      return;
    }
    // A chunk has one more side than its dataset: the bytes of a value.
    std::vector<Size> chunk(layout.number(1));
    const Size root = layout.number(8);
    double chunk_bytes = 1;
    for (Size& side : chunk) chunk_bytes *= static_cast<double>(side = layout.number(4));
    layout.require(storage == 2 && chunk.size() == extent.sides.size() + 1 && chunk.back() == value_bytes &&
                   chunk_bytes > 0 && chunk_bytes < 0x1p32);
    const auto check_key = [&](Fields key) {
      key.take(8);
      for (const Size side : chunk) key.require(key.number(8) % side == 0);
    };
    const auto check_chunk = [&](Fields key, Size address) {
      const Size size = key.number(4);
      key.require(is_filtered || static_cast<double>(size) == chunk_bytes);
      key.take(4);
      for (const Size side : extent.sides) key.require(key.number(8) < side);
      occupy(address, size);
    };
    if (root != no_address) check_tree(root, {1, 64, 8 + 8 * chunk.size(), check_key, check_chunk});
  }

  const JournaledFile& file_;
  /// The end of each stretch in use, by its start.
  std::map<Size, Size> parts_;
  std::set<Size> objects_;
  std::vector<Size> waiting_;
};

}  // namespace

void check_old_structures(const JournaledFile& file) {
  if (bytes_at(file, 8, 1)[0] != std::byte{0}) return;
  // Python opens a result again for each frame. HDF5's lock guards this.
  static std::tuple<std::filesystem::path, Size, std::chrono::nanoseconds> last_sound;
  const std::tuple stamp(file.path(), file.size(), file.modified());
  if (stamp == last_sound) return;
  const Walk walk(file);
  last_sound = stamp;
}

}  // namespace carom::h5
