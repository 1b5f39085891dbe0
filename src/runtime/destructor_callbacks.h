#pragma once

#include <CL/cl.h>

#include <atomic>
#include <utility>

namespace runnel {

/// The application's functions to call, newest first, when an object goes away. Any thread may add one.
template <class HandleType> class DestructorCallbacks {
public:
  using Function = void(CL_CALLBACK *)(HandleType, void *);

  void add(Function function, void *user_data) {
    auto *entry = new Entry{function, user_data, newest_.load()};
    while (!newest_.compare_exchange_weak(entry->older, entry)) {
    }
  }

  void run(HandleType handle) {
    for (Entry *entry = newest_.exchange(nullptr); entry;) {
      entry->function(handle, entry->user_data);
      delete std::exchange(entry, entry->older);
    }
  }

private:
  struct Entry {
    Function function;
    void *user_data;
    Entry *older;
  };
  std::atomic<Entry *> newest_{nullptr};
};

} // namespace runnel
