#include "formats/input_file.hpp"

#include <archive.h>
#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <fstream>

#include "carom/errors.hpp"
#include "formats/limits.hpp"
#include "formats/text.hpp"

namespace carom {
namespace {

/// The bytes of a file through libarchive, which passes on one that is not compressed as it is.
class UnpackedStream : private std::streambuf, public std::istream {
 public:
  explicit UnpackedStream(std::filesystem::path path) : std::istream(this), path_(std::move(path)) {
    // Without this, the stream would swallow the errors that its buffer throws.
    exceptions(badbit);
    open();
  }

 private:
  void open() {
    archive_.reset(archive_read_new());
    archive_read_support_filter_gzip(archive_.get());
    archive_read_support_filter_bzip2(archive_.get());
    archive_read_support_filter_xz(archive_.get());
    archive_read_support_filter_zstd(archive_.get());
    archive_read_support_format_raw(archive_.get());
    archive_read_support_format_empty(archive_.get());
    if (archive_read_open_filename(archive_.get(), path_.c_str(), 1 << 16) != ARCHIVE_OK) refuse();
    archive_entry* entry = nullptr;
    ended_ = has_ended(archive_read_next_header(archive_.get(), &entry));
    setg(nullptr, nullptr, nullptr);
  }

  std::streambuf::int_type underflow() override {
    while (!ended_) {
      const void* block = nullptr;
      std::size_t size = 0;
      la_int64_t offset = 0;
      ended_ = has_ended(archive_read_data_block(archive_.get(), &block, &size, &offset));
      if (ended_ || size == 0) continue;
      if (offset + size > max_file_bytes) {
        throw InputError(
            fmt::format("{}: unpacks to over the limit of {} bytes", path_.string(), max_file_bytes));
      }
      char* const first = const_cast<char*>(static_cast<const char*>(block));
      setg(first, first, first + size);
      return std::char_traits<char>::to_int_type(*first);
    }
    return std::char_traits<char>::eof();
  }

  std::streampos seekpos(std::streampos position, std::ios::openmode /*which*/) override {
    if (position != 0) return -1;
    open();
    return 0;
  }

  [[nodiscard]] bool has_ended(int status) const {
    if (status != ARCHIVE_OK && status != ARCHIVE_EOF) refuse();
    return status == ARCHIVE_EOF;
  }

  [[noreturn]] void refuse() const {
    const char* const cause = archive_error_string(archive_.get());
    throw InputError(fmt::format("{}: cannot be read, and may be damaged or cut short: {}", path_.string(),
                                 cause == nullptr ? "unpacking failed" : cause));
  }

  std::filesystem::path path_;
  std::unique_ptr<archive, int (*)(archive*)> archive_{nullptr, archive_read_free};
  bool ended_ = false;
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
  // Its refusals say more than libarchive's, which would also wait for ever on a pipe.
  open_input(path, max_file_bytes);
  return std::make_unique<UnpackedStream>(path);
}

std::string extension_of(const std::filesystem::path& path) {
  constexpr std::array packed{".gz", ".bz2", ".xz", ".zst"};
  const std::string last = lower_case(path.extension().string());
  return std::ranges::count(packed, last) == 0 ? last : lower_case(path.stem().extension().string());
}

}  // namespace carom
