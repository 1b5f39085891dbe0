#pragma once

#include <functional>

/// Plain threads, which together read a block of so many words at each call of the result.
std::function<void()> start_readers(size_t words, unsigned threads);
