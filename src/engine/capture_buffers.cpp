#include "engine/capture_buffers.hpp"

#include <algorithm>
#include <utility>

#include "carom/errors.hpp"

namespace carom {
namespace {

/// Half of what an `int` counts, so that one epoch cannot take their number past it.
constexpr std::size_t most_capture_entries = std::size_t{1} << 30;

template <class Visit>
void for_each_listed_pair(const Interactions& interactions, const ShellTable& table, Visit visit) {
  if (interactions.captures) {
    for (const Capture& capture : *interactions.captures)
      visit(capture.first, capture.second, table.shell_of(capture));
  }
  for (std::size_t index = 0; index < interactions.bonds.size(); ++index)
    visit(interactions.bonds[index].first, interactions.bonds[index].second, table.bond_shells()[index]);
}

}  // namespace

void CaptureBuffers::load(Device& device, const Interactions& interactions, const ShellTable& table,
                          int spare) {
  table_ = &table;
  if (table.empty()) {
    starts_ = {};
    entries_ = {};
    return;
  }
  std::vector<int> starts(table.reaches().size() + 1, spare);
  for_each_listed_pair(interactions, table, [&](std::uint32_t a, std::uint32_t b, ShellIndex /*shell*/) {
    ++starts[a];
    ++starts[b];
  });
  std::size_t total = 0;
  for (int& start : starts) total += CaptureRow::size_for(std::exchange(start, static_cast<int>(total)));
  grow(device, total);

  std::vector<CaptureEntry> entries(starts.back());
  const Captures captures{starts.data(), entries.data()};
  for_each_listed_pair(interactions, table, [&](std::uint32_t a, std::uint32_t b, ShellIndex shell) {
    captures.row(Id{a}).set(Id{b}, shell);
    captures.row(Id{b}).set(Id{a}, shell);
  });
  starts_.fit(device, starts.size());
  starts_.upload(starts);
  entries_.upload(entries);
}

void CaptureBuffers::grow(Device& device, std::size_t entries) {
  if (entries > most_capture_entries)
    throw RunError("over 250 million pairs are bonded or inside a step, which is the limit");
  if (entries > entries_.size()) entries_.fit(device, entries + entries / 16 + 256);
}

std::vector<Capture> CaptureBuffers::download() const {
  std::vector<int> starts = starts_.download();
  std::vector<CaptureEntry> entries = entries_.download(starts.back());
  const Captures rows{starts.data(), entries.data()};
  std::vector<Capture> captures;
  for (std::uint32_t id = 0; id + 1 < starts.size(); ++id) {
    const std::size_t first = captures.size();
    for (const CaptureEntry& entry : std::span(rows.row(Id{id}).entries, rows.row(Id{id}).size)) {
      const std::uint32_t other = number_of(entry.other);
      if (entry.is_free() || other < id) continue;
      const Shell& shell = table_->shells()[entry.shell];
      if (shell.outer == never || shell.is_tether()) continue;
      captures.push_back({id, other, entry.shell - table_->shell_of({id, other, 0})});
    }
    std::sort(captures.data() + first, captures.data() + captures.size());
  }
  return captures;
}

}  // namespace carom
