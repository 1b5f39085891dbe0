// A C++ file of the old dialect writes the kernel's prototype by hand.
#include <brook/brook.hpp>

void fill(const float v, ::brook::stream o);

void other_file() {
  brook::initialize("cpu");
  ::brook::stream line(::brook::getStreamType((float *)0), 1, 2, -1);
  fill(7, line);
  streamPrint(line);
  brook::finalize();
}
