#pragma once

#include <functional>

#include "formats/dynamo/config_file.hpp"

namespace carom::dynamo {

/// Particles, in increasing order.
using Ids = std::vector<std::uint32_t>;

/// Those of the element's IDRange.
Ids ids_in(const ConfigFile& file, Node owner);

/// Stands for every pair with one particle in each list. Where the lists overlap, that includes a particle
/// and itself, which is how DynamO gives it a size.
using BlockVisitor = std::function<void(const Ids& some, const Ids& others)>;

/// The blocks that make up the element's IDPairRange. They may overlap.
void for_each_block(const ConfigFile& file, Node owner, const BlockVisitor& visit_block,
                    const std::function<void(const Ids&)>& visit_selves);

}  // namespace carom::dynamo
