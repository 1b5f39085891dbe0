// Moves texels between memory and registers.
#include "images/image.h"

// A host pointer may be aligned for a channel only.
typedef uint2 __attribute__((aligned(4))) Words2;
typedef uint4 __attribute__((aligned(4))) Words4;

// 32-bit indices take half the registers, and halve the number of gathers.
static long texel_index(Image image, Format format, int x, int y, int z) {
  long row = __runnel_load_invariant(&image->row_pitch);
  long slice = __runnel_load_invariant(&image->slice_pitch);
  if (format >> format_huge & 1) return z * slice + y * row + x;
  return z * (int)slice + y * (int)row + x;
}

#define TEXELS(T) ((global T *)__runnel_load_invariant(&image->texels))

Texel __runnel_load_texel(Image image, Format format, int x, int y, int z) {
  long index = texel_index(image, format, x, y, z);
  switch (format >> format_log2_size & 7) {
  case 0: return (Texel)(TEXELS(uchar)[index], 0, 0, 0);
  case 1: return (Texel)(TEXELS(ushort)[index], 0, 0, 0);
  case 2: return (Texel)(TEXELS(uint)[index], 0, 0, 0);
  case 3: return (Texel)(TEXELS(Words2)[index], 0, 0);
  default: return TEXELS(Words4)[index];
  }
}

void __runnel_store_texel(Image image, Format format, int x, int y, int z, Texel texel) {
  long index = texel_index(image, format, x, y, z);
  switch (format >> format_log2_size & 7) {
  case 0: TEXELS(uchar)[index] = texel.x; break;
  case 1: TEXELS(ushort)[index] = texel.x; break;
  case 2: TEXELS(uint)[index] = texel.x; break;
  case 3: TEXELS(Words2)[index] = texel.xy; break;
  default: TEXELS(Words4)[index] = texel;
  }
}
