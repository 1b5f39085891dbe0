// Bytes that pass between the program and its memory objects. All of these need the recorder's lock.
#pragma once

#include "capture/record/recorder.h"

namespace runnel::capture::record {

/// To shared virtual memory. They would point at nothing in another process.
bool holds_pointers(std::string_view bytes);
/// Stores the host's side of a region.
Data store_rows(const MemoryState &memory, const Region &region, HostRows rows);
/// Until `event` is complete, the host's side of a read holds what no write should be recorded with.
void expect_arrival(const MemoryState &memory, const Region &region, HostRows rows, cl_event event);

/// The driver reads the source of a write that does not block at any time until `event` is complete. If the host
/// changes it meanwhile, the recording may hold other bytes than the device got, which the checks below note as a gap.
void watch_source(const MemoryState &memory, const Region &region, HostRows rows, std::shared_ptr<_cl_event> event);
/// Before the program learns that any command has ended, as it may then reuse the sources of that and earlier ones.
void check_sources_of_finished_writes();
/// Before a command that may itself change the host's memory in its turn: anywhere, or in these rows.
void check_all_sources();
void check_sources_within(const MemoryState &memory, const Region &region, HostRows rows);

/// Image calls give the pitch of a 1D array's layers as that of slices.
HostRows image_rows(const Memory &image, const void *start, uint64_t row_pitch, uint64_t slice_pitch);

/// The part of a memory object that a command uses.
struct Use {
  std::shared_ptr<MemoryState> memory;
  Region region;
  bool writes;
};

/// Whether the host can change this memory with no command.
bool is_open_to_host(MemoryState &memory);
void start_watching(MemoryState &memory, HostRows rows);
/// Records what the host has changed, as writes that precede a command.
void record_host_changes(const Use &use, const Order &command);
/// Takes what a finished command has changed for known.
void accept_device_changes(const Use &use);

} // namespace runnel::capture::record
