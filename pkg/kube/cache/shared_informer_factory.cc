#include "kube/cache/shared_informer_factory.h"

#include <algorithm>
#include <string>

namespace kube::cache {
namespace {

bool SameScope(const InformerOptions& a, const InformerOptions& b) {
  return a.ns == b.ns && a.label_selector == b.label_selector &&
         a.field_selector == b.field_selector;
}

}  // namespace

void SharedInformerFactory::Start() {
  for (SharedInformer* informer : Informers()) informer->Start();
}

void SharedInformerFactory::Stop() {
  for (SharedInformer* informer : Informers()) informer->Stop();
}

bool SharedInformerFactory::WaitForCacheSync(const std::stop_token& stop) const {
  return WaitForListsStartedSince(SteadyTime::min(), stop);
}

void SharedInformerFactory::RequestRelist(SteadyTime since) {
  for (SharedInformer* informer : Informers()) informer->RequestRelist(since);
}

bool SharedInformerFactory::WaitForListsStartedSince(SteadyTime since,
                                                     const std::stop_token& stop) const {
  return std::ranges::all_of(Informers(), [&](const SharedInformer* informer) {
    return informer->WaitForListStartedSince(since, stop);
  });
}

std::vector<InformerStatus> SharedInformerFactory::Status() const {
  std::vector<InformerStatus> statuses;
  for (const SharedInformer* informer : Informers()) statuses.push_back(informer->Status());
  return statuses;
}

Result<void> SharedInformerFactory::CheckReady() const {
  std::string lacks;
  for (const InformerStatus& status : Status()) {
    if (status.ready()) continue;
    if (!lacks.empty()) lacks += "; ";
    lacks += status.resource + (status.synced ? " are not being watched" : " are not listed yet");
    if (status.failure) lacks += ": " + status.failure->message;
  }
  if (lacks.empty()) return {};
  return Error{ErrorCode::kUnavailable, lacks};
}

SharedInformer& SharedInformerFactory::FindOrMake(
    const detail::ObjectType& type, const InformerOptions& options,
    const std::function<std::unique_ptr<SharedInformer>()>& make) {
  const MutexLock lock(mutex_);
  for (const Entry& entry : entries_) {
    if (entry.type == &type && SameScope(entry.options, options)) return *entry.informer;
  }
  entries_.push_back({&type, options, make()});
  return *entries_.back().informer;
}

std::vector<SharedInformer*> SharedInformerFactory::Informers() const {
  const MutexLock lock(mutex_);
  std::vector<SharedInformer*> informers;
  informers.reserve(entries_.size());
  for (const Entry& entry : entries_) informers.push_back(entry.informer.get());
  return informers;
}

}  // namespace kube::cache
