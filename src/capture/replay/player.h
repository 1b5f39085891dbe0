#pragma once

#include "capture/format/reader.h"
#include "capture/replay/progress.h"
#include "capture/replay/snapshot.h"
#include "capture/replay/stage.h"
#include "capture/replay/timings.h"

namespace runnel::capture {

/// Runs a recording's commands on a target.
class Player {
public:
  struct Mode {
    /// With the recorded queues, events and waits. Otherwise each command ends before the next begins.
    bool overlapped = true;
    /// False leaves new memory untouched, for the checker to see who reads it.
    bool clears = true;
    /// Leave out the launches of programs that need an extension which the device lacks.
    bool skips = false;
  };
  Player(Target &target, const Survey &survey, Mode mode);
  ~Player();

  /// The record that `play` would run, or null at the end.
  const Record *upcoming();
  /// Whether that is a launch that runs.
  bool at_launch();
  void play();
  /// Plays up to and including this launch, or to the end, and waits for all commands.
  void play_through(uint64_t launch = UINT64_MAX);
  void finish();

  /// Of the upcoming launch, without its inputs. Its program does not hold its sources.
  Snapshot outline();
  uint64_t launches() const { return launches_; }
  Reader &reader() { return reader_; }
  const Stage &stage() const { return stage_; }

  /// What the reads that are complete have brought.
  struct ReadBacks {
    uint64_t digest = 0, recorded = 0, matching = 0;
  } read_backs;
  /// How many launches were left out, for each extension.
  std::map<std::string, uint64_t> skipped;
  /// How many launches ran with smaller groups than were recorded, since the device takes none so large.
  uint64_t regrouped = 0;
  /// Gets the commands from now on.
  Timings *timings = nullptr;
  const Progress *progress = nullptr;

private:
  struct LiveProgram {
    Program described;
    Owned<cl_program> handle;
    std::string missing_extension;
  };
  struct LiveKernel {
    Kernel described;
    Owned<cl_kernel> handle;
    std::vector<Argument::Kind> checked_kinds;
  };
  /// Host memory that a command may still be using.
  struct Transfer {
    Owned<cl_event> event;
    std::string bytes;
    std::optional<Data> recorded; ///< Of a read.
  };

  template <class Enqueue>
  Owned<cl_event> submit(const Order &order, const std::string &name, uint64_t launch, bool needs_event,
                         Enqueue enqueue);
  void transfer(const Order &order, const Region &region, std::string bytes, std::optional<Data> recorded);
  void retire_oldest_transfer();
  void flush();
  std::vector<cl_event> handles_of(const std::vector<Id> &events) const;
  void run(const Queue &queue);
  void run(const Release &release);
  void run(const Write &write);
  void run(const Read &read);
  /// Is false if the kernel is to be skipped.
  bool build(LiveKernel &kernel);
  std::optional<Launch> with_smaller_groups(const Launch &launch, cl_kernel kernel) const;
  void run(const Launch &launch);
  void run(const Marker &marker);
  void run(const Wait &wait);

  Target &target_;
  const Survey &survey_;
  Mode mode_;
  Reader reader_;
  Stage stage_;
  std::optional<Record> upcoming_;
  uint64_t launches_ = 0, transfer_bytes_ = 0;
  std::map<Id, Owned<cl_command_queue>> queues_;
  std::map<Id, LiveProgram> programs_;
  std::map<Id, LiveKernel> kernels_;
  std::map<Id, Owned<cl_event>> events_;
  std::deque<Transfer> transfers_;
};

/// Gives the state after the launch.
State run_alone(Target &target, const Snapshot &snapshot);

} // namespace runnel::capture
