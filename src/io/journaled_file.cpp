#include "io/journaled_file.hpp"

#include <fcntl.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <string_view>
#include <thread>
#include <vector>

#include "carom/errors.hpp"

namespace carom {
namespace {

using Lock = DiskFile::Lock;

constexpr int writer_slot = 0;
constexpr int commit_slot = 1;

/// Stands at the start of a file until its first commit, and tells it from a file that is not ours.
constexpr std::string_view blank_mark = "Carom has stored nothing here yet.\n";

/// Ends a journal, whose entries are each an offset and a page.
struct Trailer {
  static constexpr std::uint64_t expected_mark = 0x314E4A4D4F524143;  // "CAROMJN1"

  std::uint64_t mark = expected_mark;
  std::uint64_t pages = 0;
  std::uint64_t file_size = 0;
  std::uint64_t sum = 0;

  [[nodiscard]] std::uint64_t sum_with(Bytes entries) const {
    return checksum(bytes_of(file_size), checksum(entries));
  }
};

int flags_for(JournaledFile::Access access) {
  if (access == JournaledFile::Access::read) return O_RDONLY;
  return access == JournaledFile::Access::write ? O_RDWR : O_RDWR | O_CREAT | O_EXCL;
}

/// Gives up after a few seconds: neither a run nor a reader may hang on the other.
void wait_for_commit_lock(DiskFile& disk, Lock lock) {
  for (int attempt = 0; attempt < 500 && !disk.try_lock(commit_slot, lock); ++attempt) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

const char* obstacle(DiskFile::Rival rival) {
  if (rival.lock == Lock::shared) return "is locked by a program that is reading it; close it there first";
  if (rival.on_every_slot) return "is locked by another program; close it there first";
  return "is being written by another run";
}

}  // namespace

JournaledFile::JournaledFile(const std::filesystem::path& path, Access access) try
    : disk_(path, flags_for(access)), access_(access) {
  if (access == Access::read) {
    wait_for_commit_lock(disk_, Lock::shared);
  } else if (!disk_.try_lock(writer_slot, Lock::exclusive)) {
    throw InputError(path.string() + " " + obstacle(disk_.rival(writer_slot)));
  }
  modified_ = disk_.modified();
  size_ = committed_size_ = disk_.size();
  load_journal();
  if (access != Access::read && !held_.empty()) apply(true);

  std::string start(blank_mark.size(), '\0');
  read(0, std::as_writable_bytes(std::span(start)));
  if (start == blank_mark) size_ = committed_size_ = 0;
} catch (const RunError& error) {
  throw InputError(error.what());
}

JournaledFile::~JournaledFile() {
  if (access_ == Access::create && committed_size_ == 0) {
    std::error_code ignored;
    std::filesystem::remove(path(), ignored);
  }
  try {
    if (has_loose_tail_) disk_.resize(committed_size_);
  } catch (const RunError&) {
    // The tail only wastes space.
  }
}

bool JournaledFile::changed() const { return access_ == Access::read && disk_.modified() != modified_; }

std::uint64_t JournaledFile::committed_pages_end() const {
  return std::max<std::uint64_t>((committed_size_ + page_size - 1) / page_size, 1) * page_size;
}

void JournaledFile::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  disk_.read(offset, bytes);
  const std::uint64_t end = offset + bytes.size();
  const auto lay_over = [&](std::uint64_t start, Bytes newer) {
    const std::uint64_t from = std::max(offset, start);
    const std::uint64_t to = std::min(end, start + newer.size());
    if (from < to) std::memcpy(bytes.data() + (from - offset), newer.data() + (from - start), to - from);
  };
  lay_over(committed_pages_end(), gathered_);
  for (auto page = held_.lower_bound(offset - offset % page_size); page != held_.end() && page->first < end;
       ++page)
    lay_over(page->first, page->second);
}

void JournaledFile::gather(std::uint64_t offset, Bytes bytes) {
  if (bytes.empty()) return;
  const std::uint64_t within = offset - committed_pages_end();
  gathered_.resize(std::max<std::size_t>(gathered_.size(), within + bytes.size()));
  std::memcpy(gathered_.data() + within, bytes.data(), bytes.size());
}

void JournaledFile::hold(std::uint64_t offset, Bytes bytes) {
  while (!bytes.empty()) {
    const std::uint64_t within = offset % page_size;
    const auto [page, is_new] = held_.try_emplace(offset - within);
    if (is_new) disk_.read(page->first, page->second);
    const std::size_t count = std::min<std::size_t>(bytes.size(), page_size - within);
    std::memcpy(page->second.data() + within, bytes.data(), count);
    offset += count;
    bytes = bytes.subspan(count);
  }
}

void JournaledFile::write(std::uint64_t offset, Bytes bytes) {
  const std::uint64_t end = offset + bytes.size();
  const std::uint64_t held_end = std::clamp(committed_pages_end(), offset, end);
  const std::uint64_t split = std::clamp(committed_pages_end() + most_gathered, offset, end);
  size_ = std::max(size_, end);
  hold(offset, bytes.first(held_end - offset));
  gather(held_end, bytes.subspan(held_end - offset, split - held_end));
  const Bytes fresh = bytes.last(end - split);
  if (!failure_) {
    try {
      has_loose_tail_ = true;
      disk_.write(split, fresh);
    } catch (const RunError&) {
      failure_ = std::current_exception();
    }
  }
  if (failure_) hold(split, fresh);
}

void JournaledFile::check() const {
  if (failure_) std::rethrow_exception(failure_);
}

void JournaledFile::clear() {
  disk_.resize(0);
  size_ = committed_size_ = 0;
  held_.clear();
  gathered_.clear();
  disk_.write(0, std::as_bytes(std::span(blank_mark)));
}

bool JournaledFile::has_readers() {
  if (!disk_.try_lock(commit_slot, Lock::exclusive)) return true;
  disk_.try_lock(commit_slot, Lock::none);
  return false;
}

void JournaledFile::commit(bool durable) {
  check();
  try {
    has_loose_tail_ = true;
    disk_.write(committed_pages_end(), gathered_);
    if (durable) disk_.sync();
    wait_for_commit_lock(disk_, Lock::exclusive);
    write_journal();
    if (durable) disk_.sync();
    apply(durable);
  } catch (const RunError&) {
    failure_ = std::current_exception();
  }
  disk_.try_lock(commit_slot, Lock::none);
  check();
}

void JournaledFile::write_journal() {
  std::vector<std::byte> journal;
  const auto append = [&](Bytes bytes) { journal.insert(journal.end(), bytes.begin(), bytes.end()); };
  for (const auto& [offset, page] : held_) {
    append(bytes_of(offset));
    append(page);
  }
  Trailer trailer{.pages = held_.size(), .file_size = size_};
  trailer.sum = trailer.sum_with(journal);
  append(bytes_of(trailer));

  // The trailer must be the very end, whatever an earlier writer left there.
  const std::uint64_t start = std::max(size_, committed_pages_end());
  disk_.resize(start);
  // A page may lie in a hole, which takes no room yet. A full disk must not stop the copy half way.
  for (const auto& [offset, page] : held_) disk_.reserve(offset, page_size);
  disk_.write(start, journal);
}

void JournaledFile::load_journal() {
  constexpr std::uint64_t entry_size = sizeof(std::uint64_t) + page_size;
  Trailer trailer;
  if (size_ < sizeof trailer) return;
  const std::uint64_t end = size_ - sizeof trailer;
  disk_.read(end, std::as_writable_bytes(std::span(&trailer, 1)));
  if (trailer.mark != Trailer::expected_mark || trailer.pages > end / entry_size) return;

  std::vector<std::byte> entries(trailer.pages * entry_size);
  disk_.read(end - entries.size(), entries);
  if (trailer.sum != trailer.sum_with(entries)) return;
  for (Bytes rest = entries; !rest.empty(); rest = rest.subspan(entry_size)) {
    std::uint64_t offset = 0;
    std::memcpy(&offset, rest.data(), sizeof offset);
    hold(offset, rest.subspan(sizeof offset, page_size));
  }
  size_ = trailer.file_size;
}

void JournaledFile::apply(bool durable) {
  has_loose_tail_ = false;
  for (const auto& [offset, page] : held_) disk_.write(offset, page);
  if (durable) disk_.sync();
  disk_.resize(size_);
  held_.clear();
  gathered_.clear();
  committed_size_ = size_;
}

}  // namespace carom
