#include "apps/container_status.h"

#include "apps/field_numbers.h"
#include "apps/object_decoder.h"

namespace deployment_controller::apps {
namespace {

using wire::BytesOf;
using wire::Field;
using wire::ForEachField;

std::optional<Termination> TerminationOf(std::string_view state) {
  using Fields = proto::ContainerStateTerminated;
  const std::string_view bytes = BytesOf(state, proto::ContainerState::kTerminated);
  if (bytes.empty()) return std::nullopt;
  Termination end;
  ForEachField(bytes, [&](const Field& field) {
    if (field.number == Fields::kExitCode) end.exit_code = field.Int32();
    if (field.number == Fields::kReason) end.reason = field.Bytes();
    if (field.number == Fields::kMessage) end.message = field.Bytes();
    if (field.number == Fields::kStartedAt) end.started = wire::TimeOf(field.Bytes());
    if (field.number == Fields::kFinishedAt) end.finished = wire::TimeOf(field.Bytes());
  });
  return end;
}

void TakeState(std::string_view state, ContainerStatus& container) {
  container.ended = TerminationOf(state);
  ForEachField(state, [&](const Field& field) {
    if (field.number == proto::ContainerState::kWaiting) {
      container.waiting_reason = BytesOf(field.Bytes(), proto::ContainerStateWaiting::kReason);
      container.waiting_message = BytesOf(field.Bytes(), proto::ContainerStateWaiting::kMessage);
    }
    if (field.number == proto::ContainerState::kRunning) {
      container.running_since =
          wire::TimeOf(BytesOf(field.Bytes(), proto::ContainerStateRunning::kStartedAt));
    }
  });
}

ContainerStatus ContainerStatusOf(std::string_view bytes, bool init) {
  using Fields = proto::ContainerStatus;
  ContainerStatus container{.init = init};
  ForEachField(bytes, [&](const Field& field) {
    if (field.number == Fields::kName) container.name = field.Bytes();
    if (field.number == Fields::kState) TakeState(field.Bytes(), container);
    if (field.number == Fields::kLastState) container.last_run = TerminationOf(field.Bytes());
    if (field.number == Fields::kReady) container.ready = field.Bool();
    if (field.number == Fields::kRestartCount) container.restarts = field.Int32();
  });
  return container;
}

}  // namespace

std::vector<ContainerStatus> ContainerStatusesOf(std::string_view status) {
  std::vector<ContainerStatus> containers;
  std::ptrdiff_t init_containers = 0;
  ForEachField(status, [&](const Field& field) {
    if (field.number == proto::PodStatus::kContainerStatuses) {
      containers.push_back(ContainerStatusOf(field.Bytes(), /*init=*/false));
    }
    if (field.number == proto::PodStatus::kInitContainerStatuses) {
      containers.insert(containers.begin() + init_containers++,
                        ContainerStatusOf(field.Bytes(), /*init=*/true));
    }
  });
  return containers;
}

PodCondition PodConditionOf(std::string_view status, std::string_view type) {
  using Fields = proto::PodCondition;
  PodCondition found;
  ForEachField(status, [&](const Field& field) {
    if (field.number != proto::PodStatus::kConditions) return;
    const auto read = [&](uint32_t number) { return BytesOf(field.Bytes(), number); };
    if (read(Fields::kType) != type) return;
    found = {read(Fields::kStatus), read(Fields::kReason), read(Fields::kMessage),
             wire::TimeOf(read(Fields::kLastTransitionTime))};
  });
  return found;
}

}  // namespace deployment_controller::apps
