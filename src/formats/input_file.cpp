#include "formats/input_file.hpp"

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <fstream>

#include "base/interruption.hpp"
#include "carom/errors.hpp"
#include "formats/decoder.hpp"
#include "formats/limits.hpp"
#include "formats/text.hpp"

namespace carom {
namespace {

/// The contents of a compressed file, which may be several streams one after another.
class UnpackedStream : private std::streambuf, public std::istream {
 public:
  UnpackedStream(std::unique_ptr<std::istream> file, const std::filesystem::path& path,
                 DecoderMaker make_decoder)
      : std::istream(this),
        file_(std::move(file)),
        name_(path.string()),
        make_decoder_(make_decoder),
        limit_(std::clamp(max_unpacking_ratio * file_size(path), free_unpacked_bytes, max_file_bytes)) {
    // Without this, the stream would swallow the errors that its buffer throws.
    exceptions(badbit);
  }

 private:
  std::streambuf::int_type underflow() override {
    std::span<char> room = unpacked_;
    while (room.size() == unpacked_.size()) {
      allow_interruption();
      if (waiting_.empty())
        waiting_ = {packed_.data(),
                    static_cast<std::size_t>(file_->rdbuf()->sgetn(packed_.data(), packed_.size()))};
      const bool is_last = waiting_.empty();
      if (is_last && !decoder_) return std::char_traits<char>::eof();
      if (!decoder_) decoder_ = make_decoder_();
      const Decoded outcome = decoder_(waiting_, room);
      if (outcome == Decoded::all) decoder_ = nullptr;
      if (outcome == Decoded::damage ||
          (outcome == Decoded::part && is_last && room.size() == unpacked_.size()))
        throw InputError(name_ + ": cannot be unpacked, since it is damaged or cut short");
    }
    if ((total_ += unpacked_.size() - room.size()) > limit_) {
      throw InputError(
          fmt::format("{}: unpacks to over {} bytes, the limit for a file of its size; if that is "
                      "meant, unpack it first",
                      name_, limit_));
    }
    setg(unpacked_.data(), unpacked_.data(), room.data());
    return std::char_traits<char>::to_int_type(unpacked_[0]);
  }

  std::streampos seekpos(std::streampos /*start*/, std::ios::openmode /*which*/) override {
    file_->seekg(0);
    decoder_ = nullptr;
    waiting_ = {};
    setg(nullptr, nullptr, nullptr);
    total_ = 0;
    return 0;
  }

  std::streampos seekoff(std::streamoff /*none*/, std::ios::seekdir /*end*/,
                         std::ios::openmode /*which*/) override {
    while (underflow() != std::char_traits<char>::eof()) setg(nullptr, nullptr, nullptr);
    return static_cast<std::streamoff>(total_);
  }

  std::unique_ptr<std::istream> file_;
  std::string name_;
  DecoderMaker make_decoder_;
  std::uintmax_t limit_;
  std::uintmax_t total_ = 0;
  /// Empty between two streams.
  Decoder decoder_;
  std::array<char, 1 << 16> packed_{};
  std::array<char, 1 << 16> unpacked_{};
  std::span<char> waiting_;
};

}  // namespace

std::unique_ptr<std::istream> open_input(const std::filesystem::path& path, std::uintmax_t max_bytes) {
  const auto refusal = [&](const std::string& cause) { return InputError(path.string() + ": " + cause); };
  std::error_code error;
  const auto status = std::filesystem::status(path, error);
  if (error) throw refusal("cannot be opened: " + error.message());
  if (!is_regular_file(status)) throw refusal(is_directory(status) ? "is a folder" : "is not a regular file");
  if (const auto bytes = file_size(path, error); !error && bytes > max_bytes) {
    throw refusal(fmt::format("has {} bytes, and the limit is {}", bytes, max_bytes));
  }
  auto stream = std::make_unique<std::ifstream>(path, std::ios::binary);
  if (!*stream) throw refusal("cannot be opened: " + std::generic_category().message(errno));
  return stream;
}

std::unique_ptr<std::istream> open_unpacked(const std::filesystem::path& path) {
  auto file = open_input(path, max_file_bytes);
  std::array<char, 16> head{};
  file->rdbuf()->sgetn(head.data(), head.size());
  file->seekg(0);
  const DecoderMaker maker = decoder_for({head.data(), head.size()});
  return maker != nullptr ? std::make_unique<UnpackedStream>(std::move(file), path, maker) : std::move(file);
}

std::string extension_of(const std::filesystem::path& path) {
  const std::string last = lower_case(path.extension().string());
  return is_among(last, ".gz .bz2 .xz .zst") ? lower_case(path.stem().extension().string()) : last;
}

}  // namespace carom
