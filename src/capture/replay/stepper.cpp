#include "capture/replay/stepper.h"

#include "capture/format/geometry.h"

namespace runnel::capture {

Stepper::Stepper(Target &target, const Survey &survey, Player::Mode mode, bool follows_recording)
    : target_(target), survey_(survey), player_(target, survey, mode), follows_recording_(follows_recording) {}

void Stepper::enter_launch() {
  current_ = player_.outline();
  step_.launch = current_.number;
  step_.kernel = current_.kernel;
}

void Stepper::stop_at_inputs() {
  enter_launch();
  const auto outline = std::make_shared<const Snapshot>(current_);
  for (const Id root : current_.roots)
    if (!(current_.memory(root)->flags & CL_MEM_READ_ONLY)) last_uses_[root] = outline;
  step_.kind = Step::Kind::Inputs;
  step_.regroups = !target_.fits_group(current_.launch.range);
  current_.inputs = observe();
  for (const std::string &bytes : current_.inputs) step_.digest = hash64(bytes, step_.digest);
}

void Stepper::stop_at_refusal() {
  enter_launch();
  step_.kind = Step::Kind::Refusal;
  player_.play();
}

void Stepper::stop_at_build(const Program &program) {
  // A unit that compiled is built when it is linked.
  if (program.form != Program::Form::Compiled || survey_.failed_builds.contains(program.id)) {
    current_ = {.program = program};
    step_.kind = Step::Kind::Build;
    step_.program = program.id;
  }
  player_.play();
}

void Stepper::attempt() {
  Snapshot snapshot = describe();
  snapshot.inputs = observe();
  if (step_.kind == Step::Kind::Build)
    target_.program(snapshot.program);
  else
    run_alone(target_, snapshot);
}

void Stepper::compare_with_recorded(const Region &region, const std::string &bytes, const Data &recorded) {
  std::string kept = player_.reader().load(recorded);
  if (kept != bytes) differing_records_.emplace_back(region, std::move(kept));
  step_.recorded = differing_records_.empty() ? Step::Recorded::Same : Step::Recorded::Different;
}

void Stepper::stop_at_outputs() {
  player_.play();
  step_.kind = Step::Kind::Outputs;
  const Stage &stage = player_.stage();
  for (const Id root : current_.roots)
    if (!(stage.memory(root).flags & CL_MEM_READ_ONLY)) step_.digest = hash64(stage.contents(root), step_.digest);
  const auto *results = follows_recording_ ? std::get_if<Results>(player_.upcoming()) : nullptr;
  if (!results || results->launch != step_.launch) return;
  for (const auto &[memory, data] : results->contents)
    compare_with_recorded(whole(stage.memory(memory)), stage.contents(memory), data);
}

void Stepper::stop_at_read(const Read &read) {
  const Stage &stage = player_.stage();
  std::string bytes(packed_size(stage.memory(read.from.memory), read.from), '\0');
  stage.read({.queue = target_.queue(), .blocking = true}, read.from, bytes.data());
  step_.kind = Step::Kind::ReadBack;
  step_.digest = hash64(bytes);
  if (follows_recording_ && read.data.size) compare_with_recorded(read.from, bytes, read.data);
  const Memory &root = stage.root(read.from.memory);
  const auto last = last_uses_.find(root.id);
  current_ = last == last_uses_.end() ? Snapshot{.memories = {root}} : *last->second;
  current_.roots = {root.id};
  player_.play();
}

const Step &Stepper::advance() {
  adopt_recorded();
  const bool at_inputs = step_.kind == Step::Kind::Inputs;
  step_ = {Step::Kind::End, step_.index + 1, step_.launch, step_.kernel};
  if (at_inputs) stop_at_outputs();
  while (step_.kind == Step::Kind::End && player_.upcoming()) {
    const Record &record = *player_.upcoming();
    if (player_.at_launch()) {
      stop_at_inputs();
    } else if (std::holds_alternative<Launch>(record)) {
      stop_at_refusal();
    } else if (const auto *program = std::get_if<Program>(&record)) {
      stop_at_build(*program);
    } else if (const auto *read = std::get_if<Read>(&record)) {
      stop_at_read(*read);
    } else {
      if (const auto *release = std::get_if<Release>(&record)) last_uses_.erase(release->id);
      player_.play();
    }
  }
  if (step_.kind == Step::Kind::End) current_ = {};
  return step_;
}

const Step &Stepper::play_through(uint64_t launch) {
  while (player_.launches() < launch && player_.upcoming()) {
    if (player_.launches() + 1 == launch && player_.at_launch()) enter_launch();
    player_.play();
  }
  player_.finish();
  step_.kind = Step::Kind::Outputs;
  step_.digest = player_.read_backs.digest;
  for (const Id root : player_.stage().roots()) step_.digest = hash64(player_.stage().contents(root), step_.digest);
  return step_;
}

Snapshot Stepper::describe() {
  Snapshot snapshot = current_;
  snapshot.program = player_.reader().load(snapshot.program);
  return snapshot;
}

State Stepper::observe() const {
  State state;
  for (const Id root : current_.roots) state.push_back(player_.stage().contents(root));
  return state;
}

void Stepper::adopt(const State &state) {
  for (size_t i = 0; i < current_.roots.size(); ++i) player_.stage().set_contents(current_.roots[i], state.at(i));
  if (step_.kind == Step::Kind::Inputs) current_.inputs = state;
}

void Stepper::adopt_recorded() {
  if (differing_records_.empty()) return;
  for (const auto &[region, bytes] : differing_records_)
    player_.stage().write({.queue = target_.queue(), .blocking = true}, region, bytes.data());
  differing_records_.clear();
}

} // namespace runnel::capture
