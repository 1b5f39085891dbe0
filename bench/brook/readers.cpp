#include "readers.h"

#include <atomic>
#include <barrier>
#include <memory>
#include <thread>
#include <vector>

namespace {

#ifdef __x86_64__
[[gnu::target_clones("avx512f", "avx2", "default")]]
#endif
uint32_t read_words(const uint32_t *words, size_t count) {
  uint32_t bits = 0;
  for (size_t i = 0; i < count; ++i) bits |= words[i];
  return bits;
}

class Readers {
public:
  Readers(size_t words, unsigned count) : words_(words, 1), count_(count), meeting_(count) {
    for (unsigned i = 1; i < count; ++i)
      threads_.emplace_back([this, i] {
        while (meeting_.arrive_and_wait(), !is_over_) read_share(i);
      });
  }
  Readers(const Readers &) = delete;
  ~Readers() {
    is_over_ = true;
    meeting_.arrive_and_wait();
  }

  void read() {
    meeting_.arrive_and_wait();
    read_share(0);
  }

private:
  void read_share(unsigned index) {
    const size_t share = words_.size() / count_;
    seen_ |= read_words(&words_[index * share], share);
    meeting_.arrive_and_wait();
  }

  std::vector<uint32_t> words_;
  unsigned count_;
  std::barrier<> meeting_;
  std::atomic<bool> is_over_ = false;
  std::atomic<uint32_t> seen_ = 0;
  std::vector<std::jthread> threads_;
};

} // namespace

std::function<void()> start_readers(size_t words, unsigned threads) {
  return [readers = std::make_shared<Readers>(words, threads)] { readers->read(); };
}
