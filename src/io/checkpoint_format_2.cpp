// Format 2 is made of blocks: a length in eight bytes, then that many bytes. Numbers are little-endian.
//
//   The body, or a struct   for each section, a block with its name and a block with its value
//   A number, a text        its bytes
//   A list of plain items   their bytes; an array of fixed size leaves out the zeros at its end
//   Any other list          a block for each item; an optional is a list of none or one
//
// checkpoint_sections.hpp lists the sections.

#include <algorithm>
#include <map>

#include "base/member_count.hpp"
#include "io/checkpoint_format.hpp"
#include "io/checkpoint_sections.hpp"
#include "io/summary_json.hpp"

namespace carom::stored {
namespace {

template <class T>
concept Sectioned = requires(const T* value) {
  sections_of(value);
};

/// Lists of these are stored as they lie in memory.
template <class T>
concept PlainItem = std::is_trivially_copyable_v<T> && !Sectioned<T>;

/// Any other member must be a list, or list its own sections.
template <class T>
concept PlainValue = std::is_arithmetic_v<T> || std::is_enum_v<T> || std::is_same_v<T, Vec3>;

/// Those of a struct, and of the members whose sections are stored among them.
template <class Struct>
constexpr auto section_names() {
  const auto names_of = []<class Entry>(const Entry& entry) {
    if constexpr (requires { entry.name; }) {
      return std::tuple{std::string_view(entry.name)};
    } else {
      return section_names<std::remove_cvref_t<decltype(std::declval<Struct&>().*entry.member)>>();
    }
  };
  return std::apply([&](const auto&... entry) { return std::tuple_cat(names_of(entry)...); },
                    sections_of(static_cast<const Struct*>(nullptr)));
}

template <class Struct>
constexpr bool has_distinct_sections() {
  auto names = std::apply([](auto... name) { return std::array{name...}; }, section_names<Struct>());
  std::sort(names.begin(), names.end());
  return std::adjacent_find(names.begin(), names.end()) == names.end();
}

/// Calls `visit(name, member)` for each section of a struct.
template <class Struct, class Visit>
void for_each_section(Struct& value, const Visit& visit) {
  if constexpr (Sectioned<Struct>) {
    constexpr auto sections = sections_of(static_cast<const Struct*>(nullptr));
    static_assert(std::tuple_size_v<decltype(sections)> == member_count<Struct>(),
                  "a member of this struct is missing from its sections_of");
    static_assert(has_distinct_sections<std::remove_const_t<Struct>>(),
                  "two sections of this struct have one name");
    const auto visit_one = [&](const auto& section) {
      if constexpr (requires { section.name; }) {
        visit(section.name, value.*section.member);
      } else {
        for_each_section(value.*section.member, visit);
      }
    };
    std::apply([&](const auto&... section) { (visit_one(section), ...); }, sections);
  } else {
    for_each_top_section(value, visit);
  }
}

void put_block(Bytes bytes, const Sink& sink) {
  sink(bytes_of(std::uint64_t{bytes.size()}));
  sink(bytes);
}

/// The bytes of one value. It refers to them where they lie, if it can.
class Encoded {
 public:
  template <class T>
  explicit Encoded(const T& value) {
    put(value);
  }

  [[nodiscard]] Bytes bytes() const { return made_.empty() ? borrowed_ : Bytes(made_); }

  template <class Struct>
  static void put_sections(const Struct& value, const Sink& sink) {
    static const std::vector<std::vector<std::byte>> defaults = [] {
      std::vector<std::vector<std::byte>> all;
      const Struct untouched{};
      for_each_section(untouched, [&](std::string_view, const auto& member) {
        const Encoded encoded(member);
        all.emplace_back(encoded.bytes().begin(), encoded.bytes().end());
      });
      return all;
    }();
    std::size_t index = 0;
    for_each_section(value, [&](std::string_view name, const auto& member) {
      const Encoded encoded(member);
      if (std::ranges::equal(encoded.bytes(), defaults[index++])) return;
      put_block(std::as_bytes(std::span(name)), sink);
      put_block(encoded.bytes(), sink);
    });
  }

 private:
  Sink appender() {
    return [this](Bytes bytes) {
      made_.resize(made_.size() + bytes.size());
      std::ranges::copy_backward(bytes, made_.end());
    };
  }

  void put(const PlainValue auto& value) { borrowed_ = bytes_of(value); }
  void put(const Sectioned auto& value) { put_sections(value, appender()); }
  void put(const std::string& text) { borrowed_ = std::as_bytes(std::span(text)); }
  void put(const Summary& summary) {
    const std::string json = to_json(summary);
    appender()(std::as_bytes(std::span(json)));
  }

  template <PlainItem T, std::size_t size>
  void put(const std::array<T, size>& array) {
    borrowed_ = std::as_bytes(std::span(array));
    while (!borrowed_.empty() && std::ranges::equal(borrowed_.last(sizeof(T)), bytes_of(T{}))) {
      borrowed_ = borrowed_.first(borrowed_.size() - sizeof(T));
    }
  }

  template <class T>
  void put(const std::vector<T>& list) {
    if constexpr (PlainItem<T>) {
      borrowed_ = std::as_bytes(std::span(list));
    } else {
      for (const T& item : list) put_block(Encoded(item).bytes(), appender());
    }
  }

  template <class T>
  void put(const std::optional<T>& value) {
    if (value) put_block(Encoded(*value).bytes(), appender());
  }

  Bytes borrowed_;
  std::vector<std::byte> made_;
};

/// Reads one value, which has its default, from all of `bytes`.
struct Decoder {
  Bytes bytes;
  const std::string& file;
  /// The names of the sections that lead here, joined by dots.
  std::string path;

  template <class Struct>
  void get_sections(Struct& value) const {
    std::map<std::string, Bytes> unread;
    for (Cursor rest(bytes); rest.left() > 0;) {
      std::string name = rest.take_text();
      require(!name.empty() &&
                  name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos,
              "a section has no proper name");
      require(unread.emplace(std::move(name), rest.take_block()).second, "it has a section twice");
    }
    for_each_section(value, [&](const std::string& name, auto& member) {
      if (const auto found = unread.extract(name)) Decoder{found.mapped(), file, below(name)}.get(member);
    });
    for (const auto& section : unread) {
      if (!section.first.starts_with(note_prefix) && std::ranges::count(retired, below(section.first)) == 0)
        refuse("the section " + below(section.first));
    }
  }

  template <PlainValue T>
  void get(T& value) const {
    require(bytes.size() == sizeof value, "a value has the wrong size");
    copy_to(&value, 1);
  }
  void get(Sectioned auto& value) const { get_sections(value); }
  void get(std::string& text) const {
    text.assign(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  }
  void get(Summary& summary) const {
    summary = summary_from_json({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  }

  template <PlainItem T, std::size_t size>
  void get(std::array<T, size>& array) const {
    if (bytes.size() / sizeof(T) > size) refuse("more values in the section " + path);
    array = {};
    copy_to(array.data(), bytes.size() / sizeof(T));
  }

  template <class T>
  void get(std::vector<T>& list) const {
    if constexpr (PlainItem<T>) {
      list.resize(bytes.size() / sizeof(T));
      copy_to(list.data(), list.size());
    } else {
      for (Cursor rest(bytes); rest.left() > 0;)
        Decoder{rest.take_block(), file, path}.get(list.emplace_back());
    }
  }

  template <class T>
  void get(std::optional<T>& value) const {
    Cursor rest(bytes);
    if (rest.left() > 0) Decoder{rest.take_block(), file, path}.get(value.emplace());
    require(rest.left() == 0, "a value has the wrong size");
  }

  template <class T>
  void copy_to(T* items, std::size_t count) const {
    require(bytes.size() == count * sizeof(T), "a list ends within an item");
    if constexpr (std::is_same_v<T, bool>) {
      require(std::ranges::all_of(bytes, [](std::byte flag) { return flag <= std::byte{1}; }),
              "a flag is impossible");
    }
    if (count > 0) std::memcpy(static_cast<void*>(items), bytes.data(), bytes.size());
  }

  [[nodiscard]] std::string below(const std::string& name) const {
    return path.empty() ? name : path + "." + name;
  }

  [[noreturn]] void refuse(const std::string& unknown) const {
    throw InputError(file + " has " + unknown +
                     ", which Carom " CAROM_VERSION " does not know: use a newer Carom");
  }
};

}  // namespace

void encode_format_2(const Checkpoint& checkpoint, const Sink& sink) {
  Encoded::put_sections(checkpoint, sink);
}

Checkpoint decode_format_2(Cursor body, const std::string& name) {
  Checkpoint checkpoint;
  Decoder{body.take(body.left()), name, {}}.get_sections(checkpoint);
  return checkpoint;
}

}  // namespace carom::stored
