#include "probes/profile/watch/memory.hpp"

#include <sys/uio.h>

#include <algorithm>
#include <climits>

namespace profile {
namespace {

constexpr std::size_t kBlock = 2048;  // divides a page, and is the size of a goroutine's first stack

}  // namespace

std::string Memory::bytes(Address address, std::size_t size) const {
  std::string text(size, '\0');
  const Piece piece{address, text};
  read({&piece, 1});
  return text;
}

std::uint64_t Memory::word(Address address) const { return read_at<std::uint64_t>(bytes(address, 8), 0); }

bool ProcessMemory::read(std::span<const Piece> pieces) const {
  std::vector<iovec> here;
  std::vector<iovec> there;
  for (const Piece& piece : pieces) {
    here.push_back({piece.into.data(), piece.into.size()});
    there.push_back({reinterpret_cast<void*>(piece.address), piece.into.size()});
  }
  bool whole = true;
  // The call stops at the first piece that fails.
  for (std::size_t done = 0; done < pieces.size();) {
    const std::size_t end = std::min<std::size_t>(pieces.size(), done + IOV_MAX);
    std::size_t got = std::max<ssize_t>(
        0, process_vm_readv(process_, &here[done], end - done, &there[done], end - done, 0));
    for (; done < end && got >= here[done].iov_len; ++done) got -= here[done].iov_len;
    if (done == end) continue;
    std::ranges::fill(pieces[done++].into, '\0');
    whole = false;
  }
  return whole;
}

std::size_t Batch::add(Address address, std::size_t size) {
  spans_.push_back({address, spans_.empty() ? 0 : spans_.back().start + spans_.back().size, size});
  return spans_.size() - 1;
}

bool Batch::read(const Memory& memory) {
  if (spans_.empty()) return true;
  bytes_.resize(spans_.back().start + spans_.back().size);
  std::vector<Memory::Piece> pieces;
  pieces.reserve(spans_.size());
  for (const Span& span : spans_) {
    if (span.size != 0) pieces.push_back({span.address, std::span(bytes_).subspan(span.start, span.size)});
  }
  return memory.read(pieces);
}

bool BlockCache::read(std::span<char> into, Address address) {
  for (std::span<char> rest = into; !rest.empty();) {
    const Address start = address - address % kBlock;
    auto block =
        std::find_if(blocks_.rbegin(), blocks_.rend(), [&](const auto& kept) { return kept.first == start; });
    if (block == blocks_.rend()) {
      std::string bytes(kBlock, '\0');
      const Memory::Piece piece{start, bytes};
      if (start == 0 || !memory_.read({&piece, 1})) {
        std::ranges::fill(into, '\0');
        return false;
      }
      blocks_.emplace_back(start, std::move(bytes));
      block = blocks_.rbegin();
    }
    const std::size_t copied = block->second.copy(rest.data(), rest.size(), address - start);
    rest = rest.subspan(copied);
    address += copied;
  }
  return true;
}

}  // namespace profile
