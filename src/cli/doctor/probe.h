#pragma once

#include "support/files.h"

#include <CL/cl.h>

#include <chrono>
#include <functional>
#include <vector>

namespace runnel::cli::doctor {

struct Platform {
  std::string name;
  std::string library; ///< That holds its code.
  std::vector<std::string> devices;

  bool is_runnel() const { return name == "Runnel"; }
};

/// What came of loading a library.
struct Outcome {
  enum class Kind : uint8_t { Done, Failed, Crashed, Hung };
  Kind kind = Kind::Done;
  std::string reason; ///< For any other than Done.
  std::vector<Platform> platforms;
  std::string answer;               ///< What the work gave with `Probe::answer`.
  std::vector<std::string> printed; ///< Its lines of output.

  bool done() const { return kind == Kind::Done; }
};

/// Runs foreign code in a child process, which may crash or hang. Several can run at once.
class Probe {
public:
  /// What `work` throws is the reason of a failure.
  Probe(double seconds, const std::function<void(Probe &)> &work);
  Probe(const Probe &) = delete;
  ~Probe();
  /// Waits for the end, once.
  Outcome outcome();

  // For the work to call.
  void describe(const std::vector<cl_platform_id> &platforms) const;
  void answer(const std::string &text) const;

private:
  [[noreturn]] void run_child(const std::function<void(Probe &)> &work);
  void send(char kind, const std::string &text) const;
  /// Gives the status of waitpid, or nothing if time ran out.
  std::optional<int> await();

  const double seconds_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  const Descriptor messages_, output_;
  pid_t child_ = 0;
};

/// The file from which the code at an address was loaded, with links resolved.
std::string library_of(const void *code);

} // namespace runnel::cli::doctor
