#include "simulation/blocks.hpp"

namespace carom {
namespace {

constexpr std::size_t most_blocks = 128;

/// They count from 1.
double end_of_block(const StageLedger& ledger, std::size_t block) {
  return ledger.marks[0].time + static_cast<double>(block) * ledger.block_length;
}

}  // namespace

double next_block_time(const StageLedger& ledger) { return end_of_block(ledger, ledger.marks.size()); }

std::vector<double> coming_block_times(const StageLedger& ledger) {
  constexpr std::size_t together = 32;
  static_assert(most_blocks % together == 0, "merging changes the length of the blocks");
  std::vector<double> times{next_block_time(ledger)};
  for (std::size_t block = ledger.marks.size(); block % together != 0;)
    times.push_back(end_of_block(ledger, ++block));
  return times;
}

void end_block(StageLedger& ledger, const BlockMark& mark) {
  std::vector<BlockMark>& marks = ledger.marks;
  marks.push_back(mark);
  if (marks.size() <= most_blocks) return;
  for (std::size_t i = 1; i <= most_blocks / 2; ++i) marks[i] = marks[2 * i];
  marks.resize(most_blocks / 2 + 1);
  ledger.block_length *= 2;
}

}  // namespace carom
