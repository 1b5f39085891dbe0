// The checker against the model of race_model.h. SCREEN_SEEDS=1-5000 makes a longer run.
#include "check/race_model.h"
#include "check/screening.h"

#include <fmt/core.h>

#include <random>

namespace runnel::test {
namespace {

using model::Statement;
using Action = Statement::Action;

class Generator {
public:
  explicit Generator(unsigned seed) : random_(seed) {}

  model::Kernel sound() {
    kernel_ = {one_of({1, 4, 8, 12, 16, 32, 48}), 1 + below(5), one_of({1, 1, 2})};
    for (unsigned item = 0; item < kernel_.items(); ++item) {
      kernel_.shuffled.push_back(item);
      std::swap(kernel_.shuffled.back(), kernel_.shuffled[below(item + 1)]);
    }
    arrays_ = {below(model::ArrayCount), below(model::ArrayCount), below(model::Private)};
    usual_width_ = one_of({1, 2, 4, 4, 4, 4, 8, 16});
    const unsigned most_fences = below(2) ? model::LocalFence : model::LocalFence | model::GlobalFence;
    for (unsigned phases = 1 + below(4); phases > 0; --phases) {
      kernel_.phases.push_back({{}, below(4) ? most_fences : below(most_fences + 1)});
      std::vector<Statement> &statements = kernel_.phases.back().statements;
      for (unsigned wanted = 1 + below(3), tries = 0; statements.size() < wanted && tries < 20; ++tries) {
        statements.push_back(statement());
        if (!judge(kernel_).is_sound()) statements.pop_back();
      }
    }
    return kernel_;
  }

  /// A sound one with one more statement, or a weaker barrier.
  model::Kernel faulty(bool races) {
    for (;;) {
      sound();
      for (unsigned tries = 0; tries < 20; ++tries) {
        model::Kernel changed = kernel_;
        model::Phase &phase = changed.phases[below(changed.phases.size())];
        Statement added = statement();
        if (below(2)) added.every = kernel_.group_size, added.which = below(kernel_.group_size); // Hard to notice.
        if (below(4) == 0)
          phase.fences &= below(3);
        else
          phase.statements.insert(phase.statements.begin() + below(phase.statements.size() + 1), added);
        const model::Judgement found = judge(changed);
        if (!found.is_unclear && found.has_race == races && found.reads_uninitialised != races) return changed;
      }
    }
  }

private:
  unsigned below(size_t end) { return random_() % end; }
  unsigned one_of(const std::vector<unsigned> &choices) { return choices[below(choices.size())]; }

  Statement statement() {
    const unsigned size = kernel_.group_size, every = one_of({1, 1, 1, 2, 3});
    Statement made{static_cast<Action>(one_of({0, 0, 0, 1, 1, 2, 3, 4})),
                   static_cast<model::Array>(one_of(arrays_)),
                   below(8) ? usual_width_ : 1U << below(5),
                   static_cast<Statement::Id>(one_of({0, 0, 0, 1, 1, 2, 3})),
                   one_of({0, 0, 0, 1, 3}),
                   one_of({0, 1, 1, 1, 1, 2}),
                   one_of({0, 1, size, kernel_.items()}),
                   one_of({0, 0, 0, 1, size}),
                   one_of({1, 1, 2, 3}),
                   every,
                   below(every),
                   below(3) ? size : 1 + below(size)};
    if (made.action == Action::AtomicAdd && made.array == model::Private) made.action = Action::Update;
    if (made.action == Action::AtomicAdd) made.width = 4;
    return made;
  }

  std::mt19937 random_;
  model::Kernel kernel_;
  std::vector<unsigned> arrays_;
  unsigned usual_width_ = 4;
};

class ScreenAndModel : public Screening {
protected:
  /// Returns whether the screen passed it.
  static bool compare(const model::Kernel &test, unsigned seed) {
    const std::string name = fmt::format("seed_{}", seed), source = test.source(name);
    SCOPED_TRACE(fmt::format("{} groups of {}:\n{}", test.groups, test.group_size, source));
    const size_t bytes = test.bytes(model::Full);
    const Memory full = session().zeros<uint8_t>(bytes), sums = session().zeros<uint32_t>(test.items());
    const Memory half(create(clCreateBuffer, session().context, 0, bytes, nullptr));
    CHECK_CL(clEnqueueCopyBuffer(session().queue, full, half, 0, 0, bytes / 2, 0, nullptr, nullptr));
    const Outcome outcome = observe([&] {
      session().run(session().kernel(source, name.c_str(), "-w"), {{test.items()}, {test.group_size}}, full, half,
                    Local{test.bytes(model::LocalArgument)}, session().buffer(test.shuffled), sums);
    });

    const model::Judgement expected = judge(test);
    std::set<std::string> kinds, expected_kinds;
    for (const Report &report : outcome.reports) kinds.insert(report.kind);
    if (expected.has_race) expected_kinds.insert("data-race");
    if (expected.reads_uninitialised) expected_kinds.insert("uninitialised-value");
    EXPECT_EQ(kinds, expected_kinds) << outcome.log;
    EXPECT_EQ(outcome.screened + outcome.exact, 1) << outcome.log;
    if (expected.is_sound()) {
      EXPECT_EQ(session().read<uint8_t>(full), expected.full);
      EXPECT_EQ(session().read<uint32_t>(sums), expected.sums);
    }
    return outcome.screened;
  }
};

TEST_F(ScreenAndModel, AgreeOnRandomKernels) {
  unsigned first = 1, last = 60, sound = 0, screened = 0;
  char dash = 0;
  if (const char *seeds = std::getenv("SCREEN_SEEDS")) std::istringstream(seeds) >> first >> dash >> last;
  for (unsigned seed = first; seed <= last; ++seed) {
    Generator generator(seed);
    sound += seed % 2 == 0;
    screened += compare(seed % 2 == 0 ? generator.sound() : generator.faulty(seed % 6 != 1), seed);
  }
  fmt::print("The screen passed {} of {} sound kernels\n", screened, sound);
  EXPECT_GE(screened * 10, sound * 9);
}

} // namespace
} // namespace runnel::test
