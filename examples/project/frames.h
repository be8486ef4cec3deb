// Smooths each frame of a film, and projects its rows onto a basis.
#pragma once

/// `in` has a margin of two rows and two columns.
void smooth(int h, int w, const float *in, float *out);
void project(int rows, int depth, int columns, const float *image, const float *basis, float *features);
/// Clears the features that are too weak, and tells `dropped` of each.
void prune(int count, float *features);
void dropped(int index);
