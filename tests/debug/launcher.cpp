// A host program for the tools to run: launcher FILE KERNEL GLOBAL [LOCAL [OPTIONS [HEADER]]]
// Sizes are lists such as 16,4, and a LOCAL of "-" leaves the choice to the driver. The kernel gets a buffer of 4,096
// ints that count up from 0, and the number 7. HEADER is handed over as a string called "header.h".
#include "common/harness.h"

#include <csignal>
#include <fstream>
#include <iostream>
#include <numeric>
#include <sstream>

namespace {

using namespace runnel::test;

std::string contents_of(const char *path) { return (std::ostringstream() << std::ifstream(path).rdbuf()).str(); }

std::vector<size_t> sizes_in(const char *list) {
  std::vector<size_t> sizes;
  std::istringstream stream(list);
  for (size_t size = 0; stream >> size; stream.ignore()) sizes.push_back(size);
  return sizes;
}

Program build_with_header(const Session &session, const std::string &source, const char *options, const char *header) {
  const Program part = session.program(source), text = session.program(contents_of(header));
  const char *name = "header.h";
  CHECK_CL(clCompileProgram(part, 0, nullptr, options, 1, text.address(), &name, nullptr, nullptr));
  return Program(create(clLinkProgram, session.context, 0, nullptr, "", 1, part.address(), nullptr, nullptr));
}

} // namespace

int main(int count, char **words) try {
  if (count < 4) return 2;
  const Session session;
  std::vector<int> numbers(4096);
  std::iota(numbers.begin(), numbers.end(), 0);
  const Memory buffer = session.buffer(numbers);
  const char *options = count > 5 ? words[5] : "";
  const Program program = count > 6 ? build_with_header(session, contents_of(words[1]), options, words[6])
                                    : session.build(contents_of(words[1]), options);
  session.run(Kernel(create(clCreateKernel, program, words[2])),
              {sizes_in(words[3]), sizes_in(count > 4 ? words[4] : "")}, buffer, 7);
  numbers = session.read<int>(buffer);
  struct sigaction action{};
  sigaction(SIGSEGV, nullptr, &action);
  std::cout << "sum " << std::accumulate(numbers.begin(), numbers.end(), 0L) << '\n'
            << (action.sa_handler == SIG_DFL ? "no signal handler\n" : "a signal handler\n");
} catch (const std::exception &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
