#include "io/result_parts.hpp"

#include <nlohmann/json.hpp>

#include "io/layout.hpp"
#include "io/summary_json.hpp"

namespace carom {

StoredSummary::StoredSummary(JournaledFile& bytes, hid_t file)
    : file_(file), text_(bytes, file, layout::summary) {}

void StoredSummary::write_from(std::size_t first, const Summary& rest) {
  if (first > stage_ends_.size()) {
    // The stages to keep are an earlier writer's.
    const auto held = h5::lock();
    replace_stages(0, summary_from_json(h5::read_text(file_, layout::summary)));
    if (first > stage_ends_.size()) throw RunError("the stored summary lacks a stage");
  }
  replace_stages(first, rest);
}

void StoredSummary::replace_stages(std::size_t first, const Summary& rest) {
  auto json = nlohmann::ordered_json::parse(to_json(rest));
  stage_ends_.resize(first);
  const std::size_t kept = first == 0 ? 0 : stage_ends_.back();
  std::string end = first == 0 ? "{\"stages\":[" : "";
  for (const auto& stage : json.at("stages")) {
    end += (stage_ends_.empty() ? "\n" : ",\n") + stage.dump();
    stage_ends_.push_back(kept + end.size());
  }
  json.erase("stages");
  // The other keys, without their opening brace.
  end += "\n]," + json.dump().substr(1);
  const auto held = h5::lock();
  text_.replace_end(kept, end);
}

}  // namespace carom
