#include "kube/cache/object.h"

#include <algorithm>
#include <array>
#include <utility>

// A packed object is a byte for `worth_storing`, and then the namespace, the name and the bytes.
// Each of those three begins with its length, at seven bits to a byte with the lowest first.
namespace kube::cache::detail {
namespace {

constexpr unsigned kMoreLengthBits = 0x80;

size_t SizeWithLength(std::string_view text) {
  size_t size = text.size() + 1;
  for (size_t length = text.size(); length >= kMoreLengthBits; length >>= 7U) ++size;
  return size;
}

void PutText(char*& at, std::string_view text) {
  size_t length = text.size();
  for (; length >= kMoreLengthBits; length >>= 7U) {
    *at++ = static_cast<char>(length | kMoreLengthBits);
  }
  *at++ = static_cast<char>(length);
  at = std::copy(text.begin(), text.end(), at);
}

inline std::string_view TakeText(const char*& at) {
  size_t length = 0;
  for (unsigned shift = 0;; shift += 7) {
    const auto byte = static_cast<unsigned char>(*at++);
    length |= size_t{byte & ~kMoreLengthBits} << shift;
    if (byte < kMoreLengthBits) break;
  }
  return {std::exchange(at, at + length), length};
}

template <size_t kSize>
std::shared_ptr<char> BlockOfSize() {
  const auto block = std::make_shared<std::array<char, kSize>>();
  return {block, block->data()};
}

// An array whose size is known only at run time has 24 bytes more of bookkeeping than one of a
// fixed size. So a small block gets the next of these sizes, each of which just fills a chunk of
// malloc.
template <size_t... kSteps>
std::shared_ptr<char> BlockOfAtLeast(size_t size, std::index_sequence<kSteps...>) {
  constexpr size_t kSmallest = 8;
  constexpr size_t kStep = 16;
  static constexpr std::array kMakers = {&BlockOfSize<kSmallest + kSteps * kStep>...};
  const size_t steps = (size + kStep - 1 - kSmallest) / kStep;
  if (steps < kMakers.size()) return kMakers[steps]();
  const auto block = std::make_shared<char[]>(size);
  return {block, block.get()};
}

}  // namespace

PackedObject PackedObject::Of(const Object& object) {
  const char* at = static_cast<const char*>(object.get());
  const bool worth_storing = *at++ != 0;
  return {{TakeText(at), TakeText(at)}, TakeText(at), worth_storing};
}

ObjectKey PackedObject::KeyOf(const Object& object) {
  const char* at = static_cast<const char*>(object.get()) + 1;
  return {TakeText(at), TakeText(at)};
}

Object PackedObject::Allocate() const {
  const std::array texts = {key.first, key.second, bytes};
  size_t size = 1;
  for (const std::string_view text : texts) size += SizeWithLength(text);
  auto block = BlockOfAtLeast(size, std::make_index_sequence<32>());
  char* at = block.get();
  *at++ = static_cast<char>(worth_storing);
  for (const std::string_view text : texts) PutText(at, text);
  return block;
}

}  // namespace kube::cache::detail
