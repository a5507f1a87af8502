#pragma once

#include "formats/frame_builder.hpp"
#include "formats/line_reader.hpp"

// Each `read_` function reads the next frame, or passes over it if `frame` is null, and returns false if none
// is left. A frame that is cut short can be passed over, so that those before it can be counted from the end.

namespace carom {

bool read_xyz(LineReader& lines, const FileKeys& keys, Frame* frame);
bool read_sph(LineReader& lines, const FileKeys& keys, Frame* frame);
bool read_lammps_dump(LineReader& lines, const FileKeys& keys, Frame* frame);
bool read_lammps_data(LineReader& lines, const FileKeys& keys, Frame* frame);
bool read_dynamo(LineReader& lines, const FileKeys& keys, Frame* frame);

/// Whether the words are a lone number, as at the head of an XYZ or .sph frame.
bool is_count(const Fields& words);

/// Sets the frame's box from two or three lengths, or from a matrix whose rows are its edges.
void parse_box(LineReader& lines, const Fields& numbers, Frame& frame);

/// Sets the frame's walls from LAMMPS's flags, such as "pp pp ff", or the words of a config. One stands for
/// all.
void parse_boundary(const LineReader& lines, const Fields& flags, Frame& frame);

/// Programs keep two dimensions as z = 0 in a thin box centred on 0. Makes such a frame two-dimensional, in a
/// way that `restore_depth` can undo. The positions are measured from the box's low corner, at z = `low_z`.
void flatten_thin_box(Frame& frame, double low_z, bool is_said_to_be_flat);

/// Measures the positions from this corner of the box.
void move_to_corner(Frame& frame, Vec3 corner);

/// Refuses a file whose first bytes or extension show a format that Carom does not read, with its name and
/// what to do. The reader must not have moved yet.
void refuse_other_formats(LineReader& lines, std::string_view extension);

}  // namespace carom
