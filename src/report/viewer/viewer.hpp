#pragma once

#include "report/html.hpp"
#include "report/viewer/film.hpp"

namespace carom::report {

/// A figure in which to turn, slice, colour and play the frames. Where scripts are off, it is a picture of
/// the last one. A page may have only one.
Html viewer(const Footage& footage);

/// Of the stored frames. Empty if there are none.
Html viewer(const ResultReader& reader, const Summary& summary);

/// A page with nothing but the viewer of one frame, for a notebook. Its positions may be unwrapped. Throws
/// `InputError` if the box or a particle has no place or size.
Html frame_page(StoredFrame frame);

/// The source in a Content-Security-Policy that lets the viewer's script run, and no other.
std::string viewer_script_source();

}  // namespace carom::report
