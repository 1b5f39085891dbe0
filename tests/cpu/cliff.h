#pragma once

#include "common/harness.h"

#include <gtest/gtest.h>

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

namespace runnel::test {

/// A buffer that ends where memory ends.
class Cliff {
public:
  Cliff(const Session &session, const void *contents, size_t size)
      : page_(sysconf(_SC_PAGESIZE)), mapped_((size / page_ + 2) * page_),
        pages_(
            static_cast<char *>(mmap(nullptr, mapped_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    char *end = pages_ + mapped_ - page_;
    EXPECT_EQ(mprotect(end, page_, PROT_NONE), 0);
    std::memcpy(end - size, contents, size);
    memory = Memory(create(clCreateBuffer, session.context, CL_MEM_USE_HOST_PTR, size, end - size));
  }
  Cliff(const Cliff &) = delete;
  ~Cliff() {
    memory.reset();
    munmap(pages_, mapped_);
  }

  Memory memory;

private:
  size_t page_, mapped_;
  char *pages_;
};

} // namespace runnel::test
