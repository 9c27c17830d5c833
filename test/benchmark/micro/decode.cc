#include <benchmark/benchmark.h>

#include "apps/deployment.h"
#include "apps/pod.h"
#include "apps/replica_set.h"
#include "test/benchmark/objects/service.h"

namespace deployment_controller::bench {
namespace {

template <typename T>
void Decode(benchmark::State& state, const std::string& bytes) {
  if (const kube::Result<T> object = T::Decode(bytes); !object || object->undecodable) {
    state.SkipWithError("the object cannot be decoded");
  }
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(T::Decode(bytes));
  state.SetLabel(std::to_string(bytes.size()) + " bytes");
}

void DecodeDeployment(benchmark::State& state) {
  Decode<apps::Deployment>(state, Service("shop", 1).Deployment({UidOf(1), 1}));
}
BENCHMARK(DecodeDeployment);

void DecodeReplicaSet(benchmark::State& state) {
  Decode<apps::ReplicaSet>(state, Service("shop", 1).ReplicaSet(1, UidOf(1), {UidOf(2), 1}));
}
BENCHMARK(DecodeReplicaSet);

void DecodePod(benchmark::State& state) {
  Decode<apps::Pod>(state, Service("shop", 1).Pod(0, UidOf(1), {UidOf(2), 1}));
}
BENCHMARK(DecodePod);

}  // namespace
}  // namespace deployment_controller::bench
