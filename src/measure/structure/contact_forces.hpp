#pragma once

#include "carom/config.hpp"
#include "carom/measure/table.hpp"
#include "engine/engine.hpp"
#include "setup/geometry.hpp"

namespace carom {

/// The tables "contacts" and "force_distribution". A contact's force is the momentum that it passes on while
/// a copy of the packing rattles, so the forces on each particle balance.
std::vector<Table> contact_tables(const System& packing, const Contacts& contacts,
                                  const ContactOptions& options, const std::shared_ptr<Device>& device);

/// Each particle's "contacts" and "rattler".
std::vector<Property> contact_properties(const Contacts& contacts, std::size_t particles);

}  // namespace carom
