// MUTATIONS and MUTATION_SEED make a longer or another run, and MUTATION_FOLDER adds its .spv files to the samples.
#include "common/scratch.h"
#include "modules.h"

#include <gtest/gtest.h>

#include <cstring>
#include <random>

namespace runnel::test {
namespace {

using Instruction = std::vector<uint32_t>;
constexpr size_t header_words = 5;

unsigned long setting(const char *name, unsigned long otherwise) {
  const char *text = std::getenv(name);
  return text ? std::stoul(text) : otherwise;
}

/// The header comes first.
std::vector<Instruction> instructions_of(const std::string &module) {
  std::vector<uint32_t> words(module.size() / 4);
  std::memcpy(words.data(), module.data(), 4 * words.size());
  std::vector<Instruction> all;
  for (size_t at = 0, count = 0; at < words.size(); at += count) {
    count = at ? words[at] >> 16 : header_words;
    all.emplace_back(&words[at], &words[at] + count);
  }
  return all;
}

/// Most changes keep the lengths right, so that they get past the first check.
std::string mutated(std::vector<Instruction> all, std::mt19937 &random) {
  const auto any = [&](auto &list, size_t from) -> auto & { return list[from + random() % (list.size() - from)]; };
  for (unsigned left = 1 + random() % 3; left > 0; --left) {
    Instruction &it = any(all, 1);
    const Instruction other = any(all, 1); // NOLINT(performance-unnecessary-copy-initialization): it may be `it`.
    if (it.size() < 2) it.push_back(0);
    switch (random() % 10) {
    case 0: it[0] = other[0]; break;
    case 1: it[0] = random() % 400; break;
    case 2: it = other; break;
    case 3: std::swap(it, any(all, 1)); break;
    case 4: random() % 2 ? it.pop_back() : it.push_back(any(other, 0)); break;
    case 5: any(it, 1) ^= 1U << random() % 32; break;
    case 6: any(it, 1) = random() % 2 ? random() % 20 : UINT32_MAX; break;
    case 7: any(it, 1) += random() % 7 - 3; break;
    default: any(it, 1) = any(other, 0);
    }
  }
  std::string bytes;
  for (Instruction &each : all) {
    if (!bytes.empty()) each[0] = each.size() << 16 | (each[0] & 0xffff);
    bytes.append(reinterpret_cast<const char *>(each.data()), 4 * each.size());
  }
  if (random() % 50 == 0) any(bytes, 0) = static_cast<char>(random());
  return bytes;
}

TEST(Spirv, MutatedModulesBuildOrGetAnError) {
  const ScopedVariable no_cache("RUNNEL_CACHE_SIZE", "0");
  const Session on;
  std::vector<std::vector<Instruction>> samples;
  for (const std::string &module : sample_modules()) samples.push_back(instructions_of(module));
  if (const char *folder = std::getenv("MUTATION_FOLDER"))
    for (const auto &file : std::filesystem::directory_iterator(folder))
      samples.push_back(instructions_of(contents_of(file)));
  std::mt19937 random(setting("MUTATION_SEED", 1));
  const size_t count = setting("MUTATIONS", 600);
  size_t built = 0;
  for (size_t index = 0; index < count; ++index) {
    const std::string module = mutated(samples[random() % samples.size()], random);
    const Program program(clCreateProgramWithIL(on.context, module.data(), module.size(), nullptr));
    if (!program) continue;
    built += clBuildProgram(program, 0, nullptr, "", nullptr, nullptr) == CL_SUCCESS;
    const std::string log = on.build_log(program);
    if (log.find("the compiler") == std::string::npos && log.find("internal error") == std::string::npos) continue;
    const std::string kept = testing::TempDir() + "mutant-" + std::to_string(std::hash<std::string>{}(module)) + ".spv";
    write_file(kept, module);
    ADD_FAILURE() << kept << ": " << log.substr(0, 400);
  }
  EXPECT_GT(built, 0U);
  EXPECT_LT(built, count);
}

} // namespace
} // namespace runnel::test
