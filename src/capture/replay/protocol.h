// What a tool and its replayers say to each other. Both come from one build, so none of this is stored or versioned.
#pragma once

#include "capture/format/codec.h"
#include "capture/replay/snapshot.h"

#include <optional>

namespace runnel::capture {

/// A point at which replays are compared.
struct Step {
  /// A Build, and a Refusal of the recorded driver, happen only on request.
  enum class Kind : uint8_t { End, Inputs, Outputs, ReadBack, Build, Refusal, Last = Refusal };
  /// How what the recorded run had at this point compares.
  enum class Recorded : uint8_t { Absent, Same, Different, Last = Different };
  Kind kind{};
  uint64_t index = 0, launch = 0; ///< For a ReadBack, the latest launch.
  std::string kernel;
  uint64_t digest = 0;
  Recorded recorded{};
  bool regroups = false;         ///< For Inputs: the device cannot run the launch with the recorded size of group.
  Id program = 0;                ///< Of a Build.
  std::vector<uint64_t> digests; ///< For Outputs: of each of the snapshot's roots.
  void fields(auto &f) { f(kind, index, launch, kernel, digest, recorded, regroups, program, digests); }
};

struct Opening {
  std::string recording, folder, prelude;
  uint64_t device = 0;
  /// Go on from the recorded results wherever there are any.
  bool follows_recording = false;
  bool for_checker = false;
  void fields(auto &f) { f(recording, folder, prelude, device, follows_recording, for_checker); }
};

struct Request {
  enum class Kind : uint8_t {
    Devices,
    Open,
    Replay,          ///< Launch `number`, or all if that is 0, with the timeline in the file `text`.
    StepTo,          ///< The step with the index `number`.
    StepToLaunch,    ///< The inputs of launch `number`.
    Describe,        ///< The snapshot of the current step.
    Outline,         ///< The same without its inputs.
    AllRoots,        ///< A snapshot with only the roots of all live memory.
    Observe,         ///< The state of the roots of `snapshot`, or if that has none, of the current step's.
    ObserveRecorded, ///< The same with the recorded results, which it adopts.
    Adopt,           ///< `state`, for the roots that Observe would take.
    Attempt,         ///< The Build or the Refusal of the current step, which leaves the replay as it is.
    Run,             ///< `snapshot`, alone.
    Build,           ///< Only the program of `snapshot`.
    Parameters,      ///< Of `snapshot`.
    PlaySerially,    ///< From the start through launch `number`. Gives a digest of all memory and reads.
    PlayOverlapped,  ///< The same, with the recorded queues and waits.
    Last = PlayOverlapped
  };
  Kind kind{};
  uint64_t number = 0;
  std::string text;
  Opening opening;
  Snapshot snapshot;
  State state;
  void fields(auto &f) { f(kind, number, text, opening, snapshot, state); }
};

struct Reply {
  enum class Outcome : uint8_t { Done, Failed, Crashed, TimedOut, Last = TimedOut };
  Outcome outcome{};
  std::string text; ///< What went wrong, or the report of a Replay.
  Step step;
  Snapshot snapshot;
  State state;
  std::vector<Device> devices;
  std::vector<Parameter> parameters;
  bool has_variables = false; ///< With the parameters.
  void fields(auto &f) { f(outcome, text, step, snapshot, state, devices, parameters, has_variables); }

  bool done() const { return outcome == Outcome::Done; }
};

/// The replayer's end of its socket.
constexpr int replayer_socket = 3;

/// For a process that passes copies of buffers around, whose fresh pages would cost more than the copying.
void reuse_large_blocks();

/// Both fail if the other end has gone.
bool send_bytes(int socket, std::string_view bytes);
std::optional<std::string> receive_bytes(int socket);

template <class Message> bool send_message(int socket, const Message &message) {
  Encoder encoder;
  encoder(message);
  return send_bytes(socket, encoder.bytes());
}

template <class Message> std::optional<Message> receive_message(int socket) {
  const auto bytes = receive_bytes(socket);
  if (!bytes) return std::nullopt;
  Message message;
  Decoder(*bytes, SIZE_MAX).get(message);
  return message;
}

} // namespace runnel::capture
