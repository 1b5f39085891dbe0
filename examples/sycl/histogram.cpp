// The letters of a text, counted in SYCL with unified memory and local atomics.
//   icpx -fsycl -g histogram.cpp -o histogram
//   runnel run -- ./histogram
// For `runnel check`, -DOVERRUN and -DRACE each put a fault in.
#include <sycl/sycl.hpp>

#include <cstdio>
#include <vector>

constexpr size_t letters = 26, group_size = 64, length = 100'000;

template <sycl::access::address_space space>
using Counter = sycl::atomic_ref<unsigned, sycl::memory_order::relaxed, sycl::memory_scope::device, space>;

int main() {
  sycl::queue queue(sycl::property::queue::in_order{});
  char *text = sycl::malloc_shared<char>(length, queue);
  unsigned *counts = sycl::malloc_device<unsigned>(letters, queue);
  std::vector<unsigned> expected(letters), found(letters);
  for (size_t i = 0; i < length; ++i) ++expected[(text[i] = static_cast<char>('a' + i * i % 1009 % letters)) - 'a'];

  queue.memset(counts, 0, letters * sizeof(unsigned));
  queue.submit([&](sycl::handler &handler) {
    const sycl::local_accessor<unsigned> partial(letters, handler);
    const sycl::nd_range<1> range((length + group_size - 1) / group_size * group_size, group_size);
    handler.parallel_for<class CountLetters>(range, [=](sycl::nd_item<1> item) {
      const size_t i = item.get_global_id(0), own = item.get_local_id(0);
      if (own < letters) partial[own] = 0;
      sycl::group_barrier(item.get_group());
#ifdef OVERRUN
      const bool is_inside = i <= length;
#else
      const bool is_inside = i < length;
#endif
      if (is_inside) {
        const unsigned letter = text[i] - 'a'; // The overrun.
        ++Counter<sycl::access::address_space::local_space>(partial[letter % letters]);
      }
      sycl::group_barrier(item.get_group());
#ifdef RACE
      if (own < letters) counts[own] += partial[own]; // The race.
#else
      if (own < letters) Counter<sycl::access::address_space::global_space>(counts[own]) += partial[own];
#endif
    });
  });
  queue.copy(counts, found.data(), letters).wait();
  sycl::free(text, queue);
  sycl::free(counts, queue);

  const std::string platform = queue.get_device().get_platform().get_info<sycl::info::platform::name>();
  std::printf("%s: the counts are %s\n", platform.c_str(), found == expected ? "right" : "wrong");
  return found != expected;
}
