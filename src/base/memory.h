#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <string_view>

namespace riffle {

/// The bytes that all queries of a connection may hold together.
class MemoryBudget {
 public:
  explicit MemoryBudget(size_t limit) : limit_(limit) {}

  void set_limit(size_t limit) { limit_ = limit; }
  size_t limit() const { return limit_; }
  size_t used() const { return used_; }

 private:
  friend class MemoryAccount;

  std::atomic<size_t> limit_;
  std::atomic<size_t> used_ = 0;
};

/// One query's part of a budget.
class MemoryAccount {
 public:
  explicit MemoryAccount(std::shared_ptr<MemoryBudget> budget) : budget_(std::move(budget)) {}

  const MemoryBudget& budget() const { return *budget_; }
  size_t used() const { return used_; }
  size_t peak() const { return peak_; }

 private:
  friend class Reservation;

  bool try_charge(size_t bytes);
  void release(size_t bytes);

  std::shared_ptr<MemoryBudget> budget_;
  std::atomic<size_t> used_ = 0;
  std::atomic<size_t> peak_ = 0;
};

/// While it lives, this thread's reservations, and so its buffers, are charged to `account`.
/// Outside any scope, or with a null account, they are free. `user` names the operator in errors,
/// and must outlive the scope.
class MemoryScope {
 public:
  MemoryScope(std::shared_ptr<MemoryAccount> account, std::string_view user);
  /// Keeps the enclosing scope's account.
  explicit MemoryScope(std::string_view user);
  MemoryScope(const MemoryScope&) = delete;
  MemoryScope& operator=(const MemoryScope&) = delete;
  ~MemoryScope();

 private:
  friend class Reservation;

  std::shared_ptr<MemoryAccount> account_;
  std::string_view user_;
  const MemoryScope* enclosing_;
};

/// Bytes charged to the current scope's account until this is destroyed, on whichever thread.
class Reservation {
 public:
  Reservation() = default;
  /// Throws a resource error if the budget has no room.
  explicit Reservation(size_t bytes);
  Reservation(Reservation&& other) noexcept = default;
  Reservation& operator=(Reservation&& other) noexcept;
  ~Reservation();

 private:
  std::shared_ptr<MemoryAccount> account_;
  size_t bytes_ = 0;
};

}  // namespace riffle
