#pragma once

#include "io/result_reader.hpp"
#include "report/plot.hpp"

namespace carom::report {

/// Z against packing fraction, with a curve for each stage that compresses. It has none if no stage does.
Plot compression_plot(const ResultReader& reader, const Summary& summary);

}  // namespace carom::report
