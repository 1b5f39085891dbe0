#include "blur.h"

int main() {
  float pixels[] = {0, 3, 6, 9, 9, 0};
  unsigned int size[] = {3, 2}; // Width, height.
  brook::Stream<float> image(2, size), result(2, size);
  image.read(pixels);
  blur(image, result);
  result.write(pixels);
  if (result.error()) return fputs(result.errorLog(), stderr), 1;
  printf("%g %g %g\n", pixels[0], pixels[1], pixels[2]); // 1 3 5
}
