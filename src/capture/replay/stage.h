#pragma once

#include "capture/replay/target.h"

namespace runnel::capture {

/// Where and when a command runs.
struct Slot {
  cl_command_queue queue;
  std::vector<cl_event> waits;
  cl_event *event = nullptr;
  bool blocking = false;
};

/// A recording's memory objects and samplers, as objects of the target, and the commands on them. The records must have
/// passed through a Reader.
class Stage {
public:
  /// With `clears`, memory that the host does not fill starts as zeros, as it did for the recorder.
  Stage(Target &target, bool clears) : target_(target), clears_(clears) {}

  void add(const Memory &memory);
  void add(const Sampler &sampler);
  void release(Id id);

  const Memory &memory(Id id) const { return memories_.at(id).described; }
  const Sampler &sampler(Id id) const { return samplers_.at(id).described; }
  /// The memory object whose storage this one uses, which may be itself.
  const Memory &root(Id id) const { return memory(id).parent ? root(memory(id).parent) : memory(id); }
  bool is_svm(Id id) const { return memories_.contains(id) && memories_.at(id).svm; }

  void write(const Slot &slot, const Region &to, const char *bytes) const;
  void read(const Slot &slot, const Region &from, char *bytes) const;
  void copy(const Slot &slot, const Region &from, const Region &to) const;
  void fill(const Slot &slot, const Region &to, const std::string &pattern) const;
  /// Throws if an argument of another kind is wanted, which a driver might follow as a pointer.
  static void check_arguments(cl_kernel kernel, const Launch &launch);
  void launch(const Slot &slot, cl_kernel kernel, const Launch &launch) const;

  /// Of the whole object. Both block.
  std::string contents(Id id) const;
  void set_contents(Id id, const std::string &bytes) const;
  std::vector<Id> roots() const;

private:
  struct Object {
    Memory described;
    std::shared_ptr<void> svm;
    Owned<cl_mem> handle; ///< For shared virtual memory, a buffer over it.
  };
  struct SamplerObject {
    Sampler described;
    Owned<cl_sampler> handle;
  };
  cl_mem handle(Id id) const { return memories_.at(id).handle.get(); }
  void check_room(const Memory &memory) const;
  std::shared_ptr<void> allocate_svm(const Memory &memory) const;
  Owned<cl_mem> create_memory(const Memory &memory, void *svm) const;
  void set_argument(cl_kernel kernel, cl_uint index, const Argument &argument) const;

  Target &target_;
  bool clears_;
  uint64_t allocated_ = 0;
  std::map<Id, Object> memories_;
  std::map<Id, SamplerObject> samplers_;
};

/// The flags that a replay keeps. The host's rights and pointers are the replay's own affair.
cl_mem_flags access_flags(const Memory &memory);
cl_image_desc image_description(const ImageShape &image);

} // namespace runnel::capture
