#include "check/race_model.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>

namespace runnel::test::model {
namespace {

using Action = Statement::Action;

constexpr uint64_t each_byte = 0x0101010101010101;
/// Every byte that a work-item writes is its global id plus one, which is less.
constexpr uint8_t constant_byte = 0xff;

bool is_local(Array array) { return array == LocalVariable || array == LocalArgument; }

std::string source_of(const Kernel &kernel, const Statement &statement) {
  static constexpr const char *names[] = {"full", "half_set", "variable", "argument", "own"},
                              *spaces[] = {"global", "global", "local", "local", "private"},
                              *types[] = {"uchar", "ushort", "uint", "ulong", "uint4"},
                              *ids[] = {"i", "l", "g", "shuffled[i]"};
  const auto &[action, array, width, id, flip, scale, step, shift, trips, every, which, below] = statement;
  const char *type = types[std::countr_zero(width)];
  const std::string place =
      fmt::format("(({} {} *){})[(({} ^ {}) * {} + k * {} + {}) % {}]", spaces[array], type, names[array],
                  ids[static_cast<size_t>(id)], flip, scale, step, shift, kernel.bytes(array) / width);
  const auto filled = [&](const std::string &byte) {
    return fmt::format("({})({})({} * {}UL)", type, width == 16 ? "uint" : type, byte, each_byte);
  };
  const std::string access = action == Action::Read    ? fmt::format("sum += {}{}", place, width == 16 ? ".w" : "")
                             : action == Action::Write ? place + " = " + filled("(i + 1)")
                             : action == Action::WriteConstant ? place + " = " + filled(std::to_string(constant_byte))
                             : action == Action::Update        ? place + " ^= " + filled("(i + 1)")
                                                               : "atomic_add(&" + place + ", i + 1)";
  return fmt::format("    if (l % {} == {} && l < {}) for (uint k = 0; k < {}; k++) {};\n", every, which, below, trips,
                     access);
}

class Judge {
public:
  explicit Judge(const Kernel &kernel) : kernel_(kernel) {}

  Judgement run() {
    result_.sums.resize(kernel_.items());
    for (unsigned round = 0; round < kernel_.rounds; ++round)
      for (const Phase &phase : kernel_.phases) {
        for (unsigned item = 0; item < kernel_.items(); ++item)
          for (const Statement &statement : phase.statements) execute(statement, item);
        barriers_[false] += (phase.fences & GlobalFence) != 0;
        barriers_[true] += (phase.fences & LocalFence) != 0;
      }
    for (const Byte &byte : memory(Full, 0)) result_.full.push_back(byte.value);
    return result_;
  }

private:
  struct Use {
    unsigned item, barriers;
    Action action;
  };
  struct Byte {
    uint8_t value = 0;
    std::vector<Use> uses;
  };

  std::vector<Byte> &memory(Array array, unsigned item) {
    std::vector<Byte> &bytes = memories_[{array, array == Private  ? item
                                                 : is_local(array) ? item / kernel_.group_size
                                                                   : 0}];
    bytes.resize(kernel_.bytes(array));
    return bytes;
  }

  void note(Array array, unsigned offset, Byte &byte, unsigned item, Action action) {
    const Use now{item, barriers_[is_local(array)], action};
    bool is_set = array == Full || (array == Half && offset < kernel_.bytes(Half) / 2);
    for (const Use &earlier : byte.uses) {
      const bool is_same_group = earlier.item / kernel_.group_size == item / kernel_.group_size;
      if (earlier.item == item || (is_same_group && earlier.barriers < now.barriers)) {
        is_set |= earlier.action != Action::Read;
      } else if (earlier.action != action || action == Action::Write || action == Action::Update) {
        // A write is excused if it happens to change nothing.
        const bool may_be_excused = std::min(earlier.action, action) == Action::Write &&
                                    std::max(earlier.action, action) == Action::WriteConstant;
        (may_be_excused ? result_.is_unclear : result_.has_race) = true;
      }
    }
    byte.uses.push_back(now);
    if (is_set || action == Action::Write || action == Action::WriteConstant) return;
    (action == Action::Read || array == Half ? result_.reads_uninitialised : result_.is_unclear) = true;
  }

  void execute(const Statement &statement, unsigned item) {
    const auto &[action, array, width, id, flip, scale, step, shift, trips, every, which, below] = statement;
    const unsigned local = item % kernel_.group_size;
    if (local % every != which || local >= below) return;
    const std::array ids{item, local, item / kernel_.group_size, kernel_.shuffled[item]};
    std::vector<Byte> &bytes = memory(array, item);
    for (unsigned trip = 0; trip < trips; ++trip) {
      const unsigned start =
          ((ids[static_cast<size_t>(id)] ^ flip) * scale + trip * step + shift) % (bytes.size() / width) * width;
      // Of a vector, only the last component is read.
      const unsigned first = start + (action == Action::Read && width == 16 ? 12 : 0);
      uint32_t old = 0;
      for (unsigned at = first; at < std::min(first + 4, start + width); ++at)
        old |= bytes[at].value << 8 * (at - first);
      if (action == Action::Read) result_.sums[item] += old;
      for (unsigned at = first; at < start + width; ++at) {
        note(array, at, bytes[at], item, action);
        uint8_t &value = bytes[at].value;
        value = action == Action::Write           ? item + 1
                : action == Action::WriteConstant ? constant_byte
                : action == Action::Update        ? value ^ (item + 1)
                : action == Action::AtomicAdd     ? (old + item + 1) >> 8 * (at - first)
                                                  : value;
      }
    }
  }

  const Kernel &kernel_;
  Judgement result_;
  std::array<unsigned, 2> barriers_{};
  std::map<std::pair<Array, unsigned>, std::vector<Byte>> memories_;
};

} // namespace

unsigned Kernel::bytes(Array array) const {
  return array == Private ? 32 : 32 * (is_local(array) ? group_size : items());
}

std::string Kernel::source(const std::string &name) const {
  std::string text = fmt::format("kernel void {}(global uint4 *full, global uint4 *half_set, local uint4 *argument,\n"
                                 "              global const uint *shuffled, global uint *sums) {{\n"
                                 "  local uint4 variable[{}];\n  uint4 own[{}];\n"
                                 "  uint i = get_global_id(0), l = get_local_id(0), g = get_group_id(0), sum = 0;\n"
                                 "  for (int round = 0; round < {}; round++) {{\n",
                                 name, bytes(LocalVariable) / 16, bytes(Private) / 16, rounds);
  for (const Phase &phase : phases) {
    for (const Statement &statement : phase.statements) text += source_of(*this, statement);
    if (phase.fences) text += fmt::format("    barrier({});\n", phase.fences);
  }
  return text + "  }\n  sums[i] = sum;\n}\n";
}

Judgement judge(const Kernel &kernel) { return Judge(kernel).run(); }

} // namespace runnel::test::model
