// The attributes and datasets that hold text.

#include <algorithm>
#include <bit>
#include <functional>

#include "io/hdf5.hpp"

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

std::vector<std::string> take_texts(const Id& space, const std::function<herr_t(hid_t, char**)>& read) {
  std::vector<char*> pointers(check(H5Sget_simple_extent_npoints(space)));
  check(read(text_type(), pointers.data()));
  std::vector<std::string> texts;
  for (char* pointer : pointers) {
    texts.emplace_back(pointer == nullptr ? "" : pointer);
    check(H5free_memory(pointer));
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
  return take_texts(Id(H5Aget_space(attribute)),
                    [&](hid_t type, char** into) { return H5Aread(attribute, type, into); });
}

void write_texts(hid_t parent, const std::string& path, const std::vector<std::string>& texts) {
  const Id type = text_type();
  const Id dataset = create_dataset(parent, path, type, space_of({texts.size()}));
  check(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, pointers_to(texts).data()));
}

std::vector<std::string> read_texts(hid_t parent, const std::string& path) {
  const Id dataset = open(parent, path);
  return take_texts(Id(H5Dget_space(dataset)), [&](hid_t type, char** into) {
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
