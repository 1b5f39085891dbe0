#include "devices/cpu/loader/loaded_object.h"

#include "devices/cpu/loader/debugger_entry.h"
#include "devices/cpu/loader/elf_object.h"
#include "devices/cpu/loader/host_symbols.h"
#include "devices/cpu/loader/perf_map.h"
#include "devices/cpu/loader/relocations.h"
#include "support/round_up.h"
#include "support/system.h"

#include <sys/mman.h>

#include <algorithm>
#include <map>

namespace runnel::cpu {
namespace {

bool is_loaded(const Elf64_Shdr &section) { return section.sh_flags & SHF_ALLOC; }

struct Relocation {
  size_t section;
  Elf64_Rela entry;

  uint32_t type() const { return ELF64_R_TYPE(entry.r_info); }
  uint32_t symbol() const { return ELF64_R_SYM(entry.r_info); }
};

/// Debuggers apply those of the other sections themselves.
std::vector<Relocation> relocations_of(const ElfObject &object) {
  std::vector<Relocation> all;
  for (const Elf64_Shdr &table : object.sections)
    if (table.sh_type == SHT_RELA && is_loaded(object.sections.at(table.sh_info)))
      for (const Elf64_Rela &entry : object.entries<Elf64_Rela>(table)) all.push_back({table.sh_info, entry});
  return all;
}

bool needs_bridge(const ElfObject &object, const Relocation &relocation) {
  return cpu::needs_bridge(relocation.type(), object.symbols.at(relocation.symbol()).st_shndx != SHN_UNDEF);
}

/// Offsets in one mapping: code, bridges and constants, and then on pages of its own, writable data.
struct Layout {
  size_t size = 0, alignment = system_page_bytes(), code_size = 0, fixed_size = 0;
  std::map<uint32_t, size_t> bridges; ///< By symbol.

  /// Leaves each section's offset as its address.
  Layout(ElfObject &object, const std::vector<Relocation> &relocations) {
    place_sections(object, SHF_EXECINSTR);
    code_size = size;
    for (const Relocation &relocation : relocations)
      if (needs_bridge(object, relocation) && !bridges.contains(relocation.symbol()))
        bridges[relocation.symbol()] = place(sizeof(Bridge), alignof(Bridge));
    place_sections(object, 0);
    fixed_size = size = round_up(size, system_page_bytes());
    place_sections(object, SHF_WRITE);
  }

private:
  size_t place(size_t bytes, size_t multiple) {
    alignment = std::max(alignment, multiple);
    size = round_up(size, std::max<size_t>(multiple, 1)) + bytes;
    return size - bytes;
  }
  void place_sections(ElfObject &object, uint64_t rights) {
    for (Elf64_Shdr &section : object.sections)
      if (is_loaded(section) && (section.sh_flags & (SHF_EXECINSTR | SHF_WRITE)) == rights)
        section.sh_addr = place(section.sh_size, section.sh_addralign);
  }
};

} // namespace

struct LoadedObject::Image {
  std::shared_ptr<const LoadedObject> variables;
  HostFunctions functions;
  std::span<std::byte> mapping, code;
  std::map<std::string, void *, std::less<>> symbols;
  std::optional<DebuggerEntry> debugger_entry;

  ~Image() {
    debugger_entry.reset();
    if (!mapping.empty() && !is_profiled()) munmap(mapping.data(), mapping.size()); // perf knows code by its address.
  }

  std::byte *map(const Layout &layout) {
    const size_t size = std::max<size_t>(layout.size + layout.alignment - system_page_bytes(), 1);
    void *start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(start != MAP_FAILED, CL_OUT_OF_HOST_MEMORY, "no memory for a program's code and variables");
    mapping = {static_cast<std::byte *>(start), size};
    return mapping.data() + -reinterpret_cast<uintptr_t>(start) % layout.alignment;
  }

  uint64_t address_of(const ElfObject &object, const Elf64_Sym &symbol) const {
    if (symbol.st_shndx != SHN_UNDEF) return object.sections.at(symbol.st_shndx).sh_addr + symbol.st_value;
    const std::string_view name = object.name(symbol);
    void *address = variables ? variables->address(name) : nullptr;
    if (!address && functions) address = functions(name);
    if (!address) address = host_symbol(name);
    if (!address) internal_error(fmt::format("loading a kernel's code: nothing defines '{}'", name));
    return reinterpret_cast<uintptr_t>(address);
  }

  void load(ElfObject object) {
    const std::vector<Relocation> relocations = relocations_of(object);
    const Layout layout(object, relocations);
    std::byte *const base = map(layout);
    code = {base, layout.code_size};
    for (Elf64_Shdr &section : object.sections) {
      if (!is_loaded(section)) continue;
      if (section.sh_type != SHT_NOBITS)
        object.contents(section).copy(reinterpret_cast<char *>(base + section.sh_addr), section.sh_size);
      section.sh_addr += reinterpret_cast<uintptr_t>(base);
    }

    std::map<uint32_t, const Bridge *> bridges;
    for (const auto &[symbol, offset] : layout.bridges)
      bridges[symbol] = new (base + offset) Bridge(address_of(object, object.symbols[symbol]));
    for (const Relocation &relocation : relocations) {
      const Bridge *bridge = needs_bridge(object, relocation) ? bridges[relocation.symbol()] : nullptr;
      relocate(relocation.type(),
               reinterpret_cast<std::byte *>(object.sections[relocation.section].sh_addr + relocation.entry.r_offset),
               bridge ? bridge->target : address_of(object, object.symbols[relocation.symbol()]),
               relocation.entry.r_addend, bridge);
    }
    __builtin___clear_cache(reinterpret_cast<char *>(base), reinterpret_cast<char *>(base + layout.fixed_size));
    require(layout.fixed_size == 0 || mprotect(base, layout.fixed_size, PROT_READ | PROT_EXEC) == 0,
            CL_OUT_OF_RESOURCES, "the system refuses to make a kernel's code executable");

    for (const Elf64_Sym &symbol : object.symbols)
      if (symbol.st_name && symbol.st_shndx != SHN_UNDEF && symbol.st_shndx < SHN_LORESERVE)
        symbols[std::string(object.name(symbol))] = reinterpret_cast<void *>(address_of(object, symbol));
    if (std::ranges::any_of(object.sections, [&](auto &section) { return object.name(section) == ".debug_info"; }))
      debugger_entry.emplace(object.rewritten());
  }
};

LoadedObject::LoadedObject(std::string_view object, std::shared_ptr<const LoadedObject> variables,
                           HostFunctions functions)
    : image_(new Image{std::move(variables), functions}) {
  image_->load(ElfObject(object));
}

LoadedObject::~LoadedObject() = default;

void *LoadedObject::address(std::string_view symbol) const {
  const auto found = image_->symbols.find(symbol);
  return found == image_->symbols.end() ? nullptr : found->second;
}

std::span<const std::byte> LoadedObject::code() const { return image_->code; }

std::string_view LoadedObject::described() const {
  return image_->debugger_entry ? image_->debugger_entry->object() : std::string_view();
}

} // namespace runnel::cpu
