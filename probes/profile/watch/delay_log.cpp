#include "probes/profile/watch/delay_log.hpp"

namespace profile {
namespace {

constexpr double kKeptSeconds = 3;  // the longest period of a quota is 1 s
constexpr std::size_t kMostStretches = 600;
constexpr std::size_t kMostSpells = 8, kMostHoldersOfSpell = 16;
constexpr double kYoungest = 1e-7;
// A thread is held up by the kernel if it waits for this part of the time, in waits that are no mere
// wake-ups.
constexpr double kHeldShare = 0.25, kLongestWakeUp = 0.2e-3;

void add_age(AgeHistogram& histogram, double age, double seconds) {
  if (age >= kYoungest) histogram.seconds[AgeHistogram::bucket_of(age)] += seconds;
}

// In the course of waits of this length, their age takes each value below it for equally long.
void add_waits(AgeHistogram& histogram, double length, double seconds) {
  if (length < kYoungest) return;
  for (int bucket = AgeHistogram::bucket_of(length); AgeHistogram::start_of(bucket) > length / 100;
       --bucket) {
    const double width =
        std::min(length, AgeHistogram::start_of(bucket + 1)) - AgeHistogram::start_of(bucket);
    histogram.seconds[bucket] += seconds * std::max(0.0, width) / length;
  }
}

}  // namespace

void DelayLog::add(Look look) {
  ++delays_.looks;
  delays_.seen += look.seconds;
  if (look.all_busy) delays_.all_busy += look.seconds;
  for (const Layer layer : {kStoppedWorld, kPoll, kRunQueue, kTimers}) {
    LayerRecord& record = delays_.layers[layer];
    const Age age = look.ages[layer];
    record.waiting.add(look.seconds * (layer == kRunQueue ? look.ready : age.most > 0 ? 1 : 0));
    add_age(record.least, age.least, look.seconds);
    add_age(record.most, age.most, look.seconds);
  }
  for (; !recent_.empty() && recent_.front().time < look.time - kKeptSeconds; recent_.pop_front())
    commit(recent_.front());
  recent_.push_back(std::move(look));
}

void DelayLog::hold(Layer layer, double start, double end, double length) {
  for (auto look = recent_.rbegin(); look != recent_.rend() && look->time >= start; ++look) {
    if (look->time - look->seconds > end) continue;
    look->held[layer] = true;
    const double age = std::min(length, look->time - start);
    look->ages[layer] = {age, age};
  }
}

void DelayLog::add_throttling(double end, double length, double doubt) {
  LayerRecord& record = delays_.layers[kThrottled];
  record.waiting.seconds += length;
  record.doubt += doubt;
  add_waits(record.least, length, length);
  add_waits(record.most, length + doubt, length + doubt);
  // If gmpbench shares the quota, it slept through this, and no look stands for that time.
  double seen = 0;
  for (const Look& look : recent_) seen += std::clamp(look.time - (end - length), 0.0, look.seconds);
  if (!recent_.empty() && length - seen > kNoticeableSeconds)
    recent_.insert(recent_.end() - 1, Look{recent_.back().time - recent_.back().seconds, length - seen});
  hold(kThrottled, end - length, end, length);
}

void DelayLog::add_kernel_waits(double start, double end, double all, double worst, double waits) {
  LayerRecord& record = delays_.layers[kKernelQueue];
  record.waiting.seconds += all;
  if (worst <= 0 || end <= start) return;
  const double mean = worst / std::max(1.0, waits);
  add_waits(record.least, mean, std::min(worst, end - start));
  add_waits(record.most, worst, std::min(all, end - start));
  if (worst >= kHeldShare * (end - start) && mean >= kLongestWakeUp) hold(kKernelQueue, start, end, mean);
}

void DelayLog::commit(const Look& look) {
  unsigned layers = 0;
  for (int layer = 0; layer < kLayerCount; ++layer) layers |= look.held[layer] ? 1U << layer : 0;
  if (layers != 0) delays_.held[layers] += look.seconds;
  add_to_timeline(look);
  add_to_spell(look, layers != 0);
}

void DelayLog::add_to_timeline(const Look& look) {
  std::vector<Stretch>& timeline = delays_.timeline;
  const auto merge = [](Stretch& into, const Stretch& other) {
    into.seen += other.seen;
    into.ready += other.ready;
    into.busy += other.busy;
    for (int layer = 0; layer < kLayerCount; ++layer)
      into.longest[layer] = std::max(into.longest[layer], other.longest[layer]);
  };
  for (; look.time >= kMostStretches * delays_.stretch_seconds; delays_.stretch_seconds *= 2) {
    std::vector<Stretch> halved((timeline.size() + 1) / 2);
    for (std::size_t index = 0; index < timeline.size(); ++index) merge(halved[index / 2], timeline[index]);
    timeline = std::move(halved);
  }
  const auto index = static_cast<std::size_t>(std::max(0.0, look.time) / delays_.stretch_seconds);
  timeline.resize(std::max(timeline.size(), index + 1));
  Stretch own{look.seconds, look.seconds * look.ready, look.seconds * look.busy};
  std::ranges::transform(look.ages, own.longest.begin(), &Age::least);
  merge(timeline[index], own);
}

void DelayLog::add_to_spell(const Look& look, bool is_held) {
  if (!is_held) return end_spell();
  for (int layer = 0; layer < kLayerCount; ++layer) {
    if (!look.held[layer]) continue;
    spell_.longest[layer] = std::max(spell_.longest[layer], look.ages[layer].least);
    if (const double age = look.ages[layer].least; age > spell_.length) {
      spell_.length = age;
      spell_.start = std::max(0.0, look.time - age);
    }
  }
  if (!look.holder.empty() &&
      (spell_.holders.size() < kMostHoldersOfSpell || spell_.holders.contains(look.holder)))
    spell_.holders[look.holder] += look.seconds;
}

void DelayLog::end_spell() {
  std::vector<Spell>& worst = delays_.worst;
  if (spell_.length >= kNoticeableSeconds) {
    worst.insert(std::ranges::upper_bound(worst, spell_.length, std::greater(), &Spell::length),
                 std::move(spell_));
    worst.resize(std::min(worst.size(), kMostSpells));
  }
  spell_ = {};
}

void DelayLog::finish() {
  for (; !recent_.empty(); recent_.pop_front()) commit(recent_.front());
  end_spell();
}

}  // namespace profile
