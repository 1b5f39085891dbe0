#ifdef __x86_64__
#include "devices/cpu/host/architecture.h"

#include <cpuid.h>
#include <ucontext.h>
#include <xmmintrin.h>

#include <cstring>

namespace runnel::cpu {
namespace {

/// eax, ebx, ecx and edx.
std::array<unsigned, 4> cpuid(unsigned leaf) {
  std::array<unsigned, 4> registers{};
  __get_cpuid(leaf, &registers[0], &registers[1], &registers[2], &registers[3]);
  return registers;
}

std::string text_of(std::span<const unsigned> words) {
  const auto *letters = reinterpret_cast<const char *>(words.data());
  std::string text(letters, strnlen(letters, words.size_bytes()));
  text.erase(text.find_last_not_of(' ') + 1);
  return text.erase(0, text.find_first_not_of(' '));
}

/// What switch_stacks() leaves.
struct SwitchFrame {
  uint64_t mxcsr;
  void *r15, *r14, *r13;
  void (*r12)(void *);
  void *rbx, *rbp;
  void (*rip)();
};

[[gnu::naked]] void start_on_new_stack() { asm(".cfi_undefined rip; mov %rbx, %rdi; call *%r12; ud2"); }

} // namespace

void identify_processor(DeviceInfo &info) {
  const auto maker = cpuid(0);
  info.vendor = text_of(std::array{maker[1], maker[3], maker[2]});
  info.vendor_id = info.vendor == "GenuineIntel" ? 0x8086 : info.vendor == "AuthenticAMD" ? 0x1022 : 0;

  std::vector<unsigned> brand;
  for (unsigned leaf = 0x80000002; leaf <= 0x80000004; ++leaf)
    for (const unsigned word : cpuid(leaf)) brand.push_back(word);
  info.name = text_of(brand);
  if (info.name.empty()) info.name = "x86-64 CPU";

  const std::array identity{maker[1], maker[3], maker[2], cpuid(1)[0]}; // The last is family, model and stepping.
  std::memcpy(info.uuid.data(), identity.data(), info.uuid.size());
}

KernelModes::KernelModes(bool flush_denormals) : saved_(_mm_getcsr()) {
  constexpr unsigned denormals_are_zero = 0x40;
  _mm_setcsr(_MM_MASK_MASK | (flush_denormals ? _MM_FLUSH_ZERO_ON | denormals_are_zero : 0) |
             (saved_ & _MM_EXCEPT_MASK));
}

KernelModes::~KernelModes() { _mm_setcsr(saved_); }

// A signal's handler starts with other floating-point modes, and may switch away for good.
[[gnu::naked]] void switch_stacks(void ** /*own*/, void * /*other*/) {
  asm("push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15; push %rax; stmxcsr (%rsp);"
      "mov %rsp, (%rdi); mov %rsi, %rsp;"
      "ldmxcsr (%rsp); pop %rax; pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; pop %rax; jmp *%rax");
}

void *prepare_stack(std::byte *top, void (*start)(void *), void *argument) {
  return new (top - sizeof(SwitchFrame))
      SwitchFrame{.mxcsr = _mm_getcsr(), .r12 = start, .rbx = argument, .rip = start_on_new_stack};
}

uintptr_t interrupted_instruction(const void *context) {
  return static_cast<const ucontext_t *>(context)->uc_mcontext.gregs[REG_RIP];
}

Fault Fault::of(const siginfo_t &info, const void *context) {
  constexpr greg_t page_fault = 14, was_write = 2, was_fetch = 16;
  const greg_t *registers = static_cast<const ucontext_t *>(context)->uc_mcontext.gregs;
  const bool was_data = registers[REG_TRAPNO] == page_fault && !(registers[REG_ERR] & was_fetch);
  return {info.si_signo,
          !was_data                        ? Access::Unknown
          : registers[REG_ERR] & was_write ? Access::Write
                                           : Access::Read,
          was_data ? reinterpret_cast<uintptr_t>(info.si_addr) : 0,
          interrupted_instruction(context),
          static_cast<uintptr_t>(registers[REG_RSP]),
          static_cast<uintptr_t>(registers[REG_RBP])};
}

} // namespace runnel::cpu
#endif
