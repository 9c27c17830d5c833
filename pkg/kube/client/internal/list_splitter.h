#pragma once

#include <functional>
#include <memory>
#include <string>

#include "kube/api/identity.h"
#include "kube/api/resource.h"
#include "kube/client/internal/stream_splitter.h"

namespace kube::client::internal {

struct ListMeta {
  api::ResourceVersion version;
  std::string continue_token;
};

// Hands over the items of one page of a list, each as soon as it is whole.
class ListSplitter : public StreamSplitter {
 public:
  using OnItem = std::function<Result<void>(std::string_view)>;

  static std::unique_ptr<ListSplitter> For(api::Encoding encoding, OnItem on_item);

  // Fails unless a whole list was fed.
  virtual Result<ListMeta> Finish() const = 0;
};

}  // namespace kube::client::internal
