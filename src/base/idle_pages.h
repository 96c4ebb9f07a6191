#pragma once

// Mapped memory that has been freed, and is kept for a second or two as an allocator would keep it.
// The next large sort or result then need not wait for the kernel to find and clear pages. The
// kernel may take them back at any time, if it is short of memory. Safe for any thread.

#include <cstddef>
#include <cstdint>
#include <span>

namespace riffle {

/// Takes over whole pages from mmap.
void keep_idle_pages(std::span<uint8_t> pages) noexcept;

/// From `least` to `most` bytes, which both are whole pages, or none. Their contents mean nothing.
std::span<uint8_t> take_idle_pages(size_t least, size_t most);

/// Unmaps them all, now.
void drop_idle_pages();

}  // namespace riffle
