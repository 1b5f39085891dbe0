#ifdef __aarch64__
#include "devices/cpu/host/architecture.h"
#include "protocol/processor.h"

#include <ucontext.h>

#include <cstring>

namespace runnel::cpu {
namespace {

struct Implementer {
  uint32_t code;
  const char *name;
  cl_uint pci_id;
};

constexpr Implementer implementers[] = {
    {0x41, "Arm", 0x13b5},      {0x46, "Fujitsu", 0x10cf}, {0x48, "HiSilicon", 0x19e5}, {0x4e, "NVIDIA", 0x10de},
    {0x51, "Qualcomm", 0x5143}, {0x61, "Apple", 0x106b},   {0xc0, "Ampere", 0x1def}};

/// Arm's own designs, by part number.
constexpr std::pair<uint32_t, const char *> cores[] = {
    {0xd08, "Cortex-A72"},  {0xd0b, "Cortex-A76"},  {0xd0c, "Neoverse N1"}, {0xd40, "Neoverse V1"},
    {0xd49, "Neoverse N2"}, {0xd4f, "Neoverse V2"}, {0xd84, "Neoverse V3"}, {0xd8e, "Neoverse N3"}};

/// Linux adds the syndrome of a fault to a list of records after the registers. Zero if it is not there.
uint64_t syndrome_of(const mcontext_t &machine) {
  for (const unsigned char *at = machine.__reserved;;) {
    const auto *record = reinterpret_cast<const esr_context *>(at);
    if (record->head.magic == ESR_MAGIC) return record->esr;
    if (record->head.size == 0) return 0;
    at += record->head.size;
  }
}

/// An emulator gives no syndrome, so the instruction must tell. `ldr` and all its kin differ from the stores in one
/// bit, but for those of one general register that extend its sign.
Fault::Access access_by(uint32_t instruction) {
  if ((instruction & 0x0a000000) != 0x08000000) return Fault::Access::Unknown;
  const bool is_single = (instruction & 0x3c000000) == 0x38000000;
  const bool is_atomic = is_single && (instruction & 0x01200c00) == 0x00200000;
  return !is_atomic && instruction >> 22 & (is_single ? 3 : 1) ? Fault::Access::Read : Fault::Access::Write;
}

Fault::Access access_of(const siginfo_t &info, const mcontext_t &machine) {
  if (info.si_signo != SIGSEGV && info.si_signo != SIGBUS) return Fault::Access::Unknown;
  constexpr uint64_t data_abort = 0x24, was_write = 1 << 6;
  if (const uint64_t syndrome = syndrome_of(machine))
    return (syndrome >> 26 & 63) != data_abort ? Fault::Access::Unknown
           : syndrome & was_write              ? Fault::Access::Write
                                               : Fault::Access::Read;
  const auto *instruction = reinterpret_cast<const uint32_t *>(machine.pc);
  return instruction == info.si_addr ? Fault::Access::Unknown : access_by(*instruction);
}

void set_controls(uint64_t wanted) {
  if (__builtin_arm_rsr64("fpcr") != wanted) __builtin_arm_wsr64("fpcr", wanted); // A write drains the pipeline.
}

/// What switch_stacks() leaves.
struct SwitchFrame {
  void *x19;
  void (*x20)(void *);
  void *x21_to_x29[9];
  void (*x30)();
  double d8_to_d15[8];
};

[[gnu::naked]] void start_on_new_stack() { asm(".cfi_undefined x30; mov x0, x19; blr x20; brk 1"); }

} // namespace

void identify_processor(DeviceInfo &info) {
  const uint32_t model = this_processor().signature[0];
  info.vendor = "Unknown";
  info.name = "AArch64 CPU";
  for (const auto &[code, name, pci_id] : implementers) {
    if (code != model >> 24) continue;
    info.vendor = name;
    info.vendor_id = pci_id;
    info.name = info.vendor + ' ' + info.name;
  }
  for (const auto &[part, name] : cores)
    if (info.vendor == "Arm" && part == (model >> 4 & 0xfff)) info.name = info.vendor + ' ' + name;

  const struct {
    char architecture[12];
    uint32_t model;
  } identity{"AArch64", model};
  std::memcpy(info.uuid.data(), &identity, info.uuid.size());
}

KernelModes::KernelModes(bool flush_denormals)
    : saved_(__builtin_arm_rsr64("fpcr") << 32 | __builtin_arm_rsr64("fpsr")) {
  constexpr uint64_t flush_to_zero = 1 << 24;
  set_controls(flush_denormals ? flush_to_zero : 0);
  asm volatile("isb" ::: "memory"); // Another core may just have written the code.
}

KernelModes::~KernelModes() {
  set_controls(saved_ >> 32);
  __builtin_arm_wsr64("fpsr", saved_ & UINT32_MAX);
}

[[gnu::naked]] void switch_stacks(void ** /*own*/, void * /*other*/) {
  asm("stp x19, x20, [sp, -160]!; stp x21, x22, [sp, 16]; stp x23, x24, [sp, 32]; stp x25, x26, [sp, 48];"
      "stp x27, x28, [sp, 64]; stp x29, x30, [sp, 80];"
      "stp d8, d9, [sp, 96]; stp d10, d11, [sp, 112]; stp d12, d13, [sp, 128]; stp d14, d15, [sp, 144];"
      "mov x2, sp; str x2, [x0]; mov sp, x1;"
      "ldp d8, d9, [sp, 96]; ldp d10, d11, [sp, 112]; ldp d12, d13, [sp, 128]; ldp d14, d15, [sp, 144];"
      "ldp x27, x28, [sp, 64]; ldp x29, x30, [sp, 80];"
      "ldp x21, x22, [sp, 16]; ldp x23, x24, [sp, 32]; ldp x25, x26, [sp, 48]; ldp x19, x20, [sp], 160; ret");
}

void *prepare_stack(std::byte *top, void (*start)(void *), void *argument) {
  return new (top - sizeof(SwitchFrame)) SwitchFrame{.x19 = argument, .x20 = start, .x30 = start_on_new_stack};
}

uintptr_t interrupted_instruction(const void *context) {
  return static_cast<const ucontext_t *>(context)->uc_mcontext.pc;
}

Fault Fault::of(const siginfo_t &info, const void *context) {
  const mcontext_t &machine = static_cast<const ucontext_t *>(context)->uc_mcontext;
  const Access access = access_of(info, machine);
  return {info.si_signo,   access,     access == Access::Unknown ? 0 : reinterpret_cast<uintptr_t>(info.si_addr),
          machine.pc,      machine.sp, machine.regs[29],
          machine.regs[30]};
}

} // namespace runnel::cpu
#endif
