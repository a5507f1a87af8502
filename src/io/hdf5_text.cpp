// The attributes and datasets that hold text.

#include <algorithm>
#include <bit>
#include <functional>
#include <map>

#include "io/hdf5.hpp"
#include "io/hdf5_bytes.hpp"

namespace carom::h5 {
namespace {

constexpr const char* text_checksum = "crc32";

/// `size` counts the closing zero.
Id text_type(std::size_t size = H5T_VARIABLE) {
  Id type(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type, size));
  check(H5Tset_cset(type, H5T_CSET_UTF8));
  return type;
}

std::vector<const char*> pointers_to(const std::vector<std::string>& texts) {
  std::vector<const char*> pointers(texts.size());
  std::ranges::transform(texts, pointers.begin(), &std::string::c_str);
  return pointers;
}

/// A text of variable length is stored as its length, the address of a heap, and its number there.
using TextReference = std::array<std::byte, 16>;

/// Read as this type, such texts give their references, and HDF5 leaves the heaps alone.
hid_t reference_type() {
  static const hid_t type = [] {
    const hid_t opaque = check(H5Tcreate(H5T_OPAQUE, sizeof(TextReference)));
    check(H5Tset_tag(opaque, "Carom's reference to a text"));
    const H5T_conv_t keep_bytes = [](hid_t from, hid_t to, H5T_cdata_t* call, std::size_t, std::size_t,
                                     std::size_t, void*, void*, hid_t) -> herr_t {
      if (call->command != H5T_CONV_INIT) return 0;
      call->need_bkg = H5T_BKG_NO;
      return H5Tget_size(from) == sizeof(TextReference) && H5Tget_size(to) == sizeof(TextReference) ? 0 : -1;
    };
    check(H5Tregister(H5T_PERS_SOFT, "text references", text_type(), opaque, keep_bytes));
    return opaque;
  }();
  return type;
}

/// The texts in one of the file's global heaps, by their numbers.
std::map<std::uint64_t, std::string> read_heap(const JournaledFile& file, std::uint64_t address) {
  constexpr std::size_t header_bytes = 16;
  const auto start = bytes_at(file, address, header_bytes);
  Fields header(start, "a heap of texts");
  header.expect("GCOL\x01");
  header.take(3);
  const auto bytes = bytes_at(file, address, header.number(8));
  Fields heap(bytes, "a heap of texts");
  heap.take(header_bytes);
  std::map<std::uint64_t, std::string> texts;
  while (heap.left() >= header_bytes) {
    const std::uint64_t number = heap.number(2);
    // Number 0 is the free space at the end.
    if (number == 0) break;
    heap.take(6);
    heap.require(texts.emplace(number, heap.take_padded(heap.number(8)).text()).second);
  }
  return texts;
}

std::vector<std::string> take_texts(hid_t object, const Id& space,
                                    const std::function<herr_t(hid_t, void*)>& read) {
  const JournaledFile& file = file_of(object);
  const auto count = static_cast<std::uint64_t>(check(H5Sget_simple_extent_npoints(space)));
  if (count > file.size() / sizeof(TextReference)) throw RunError("a list of texts is longer than the file");
  std::vector<TextReference> references(count);
  if (count > 0) check(read(reference_type(), references.data()));
  std::map<std::uint64_t, std::map<std::uint64_t, std::string>> heaps;
  std::vector<std::string> texts;
  for (const TextReference& bytes : references) {
    Fields reference(bytes, "a text");
    const std::uint64_t length = reference.number(4);
    const std::uint64_t address = reference.number(8);
    std::string& text = texts.emplace_back();
    if (length == 0 && address == 0) continue;
    if (!heaps.contains(address)) heaps[address] = read_heap(file, address);
    text = heaps[address][reference.number(4)];
    reference.require(text.size() == length && text.find('\0') == std::string::npos);
  }
  return texts;
}

std::string only(std::vector<std::string> texts, const std::string& name) {
  if (texts.size() != 1) throw RunError(name + " is not one text");
  return std::move(texts[0]);
}

Bytes characters(std::string_view text) { return std::as_bytes(std::span(text)); }

}  // namespace

void set_text(hid_t object, const char* name, const std::string& text) {
  const char* pointer = text.c_str();
  set_attribute(object, name, text_type(), {}, &pointer);
}

void set_texts(hid_t object, const char* name, const std::vector<std::string>& texts) {
  set_attribute(object, name, text_type(), {texts.size()}, pointers_to(texts).data());
}

void set_fixed_text(hid_t object, const char* name, const std::string& text) {
  set_attribute(object, name, text_type(text.size() + 1), {}, text.c_str());
}

std::string text(hid_t object, const char* name) { return only(texts(object, name), name); }

std::vector<std::string> texts(hid_t object, const char* name) {
  const Id attribute(H5Aopen(object, name, H5P_DEFAULT));
  return take_texts(object, Id(H5Aget_space(attribute)),
                    [&](hid_t type, void* into) { return H5Aread(attribute, type, into); });
}

void write_texts(hid_t parent, const std::string& path, const std::vector<std::string>& texts) {
  const Id type = text_type();
  const Id dataset = create_dataset(parent, path, type, space_of({texts.size()}));
  // HDF5 would clear a megabyte to convert them in, which takes as long as all else in opening a result.
  const Id transfer(H5Pcreate(H5P_DATASET_XFER));
  check(H5Pset_buffer(transfer, (texts.size() + 1) * sizeof(TextReference), nullptr, nullptr));
  check(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, transfer, pointers_to(texts).data()));
}

std::vector<std::string> read_texts(hid_t parent, const std::string& path) {
  const Id dataset = open(parent, path);
  return take_texts(dataset, Id(H5Dget_space(dataset)), [&](hid_t type, void* into) {
    return H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, into);
  });
}

std::string read_text(hid_t parent, const std::string& path) {
  const Id dataset = open(parent, path);
  const Id type(H5Dget_type(dataset));
  if (check(H5Tis_variable_str(type)) > 0) return only(read_texts(parent, path), path);
  if (!shape_of(dataset).empty()) throw RunError(path + " is not one text");
  std::string text(H5Tget_size(type), '\0');
  check(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, text.data()));
  text.erase(text.find_last_not_of('\0') + 1);
  if (static_cast<std::uint64_t>(integer(dataset, text_checksum)) != checksum(characters(text))) {
    throw RunError("the checksum of /" + path + " is wrong");
  }
  return text;
}

GrowingText::GrowingText(JournaledFile& bytes, hid_t file, std::string path)
    : bytes_(bytes), file_(file), path_(std::move(path)) {}

void GrowingText::replace_end(std::size_t kept, std::string_view rest) {
  const std::size_t old_size = text_.size();
  text_.replace(kept, std::string::npos, rest);
  if (text_.size() >= room_) {
    move_to_larger_dataset();
  } else {
    std::string changed(rest);
    changed.resize(std::max(old_size, text_.size()) - kept);
    // HDF5 can only write a string whole, but it does tell where the string lies.
    const haddr_t start = H5Dget_offset(dataset_);
    if (start == HADDR_UNDEF) fail();
    bytes_.write(start + kept, characters(changed));
  }
  if (kept < summed_) sum_ = summed_ = 0;
  sum_ = checksum(characters(text_).subspan(summed_, kept - summed_), sum_);
  summed_ = kept;
  set_integer(dataset_, text_checksum, static_cast<std::int64_t>(checksum(characters(rest), sum_)));
}

void GrowingText::move_to_larger_dataset() {
  room_ = std::bit_ceil(text_.size() + 1);
  dataset_ = Id();
  remove(file_, path_);
  const Id type = text_type(room_);
  dataset_ = create_dataset(file_, path_, type, space_of({}));
  std::string padded = text_;
  padded.resize(room_);
  check(H5Dwrite(dataset_, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, padded.data()));
}

}  // namespace carom::h5
