#pragma once

#include <mutex>

#include "exec/operators/sort.h"

namespace riffle {

/// A sort that keeps only the best rows so far, shared by all lanes, and publishes the last one's
/// key as the cut-off. If they outgrow memory, it goes on as a plain sort.
class TopN : public Sorter {
 public:
  /// `window` has a limit.
  TopN(Exprs carried, Ordering ordering, RowWindow window, std::shared_ptr<CutOff> cut_off,
       std::shared_ptr<Frontier> output, QueryContext& context);

  bool has_room(size_t lane, Waker& waker) override;
  void accept(size_t lane, Piece piece) override;
  void end() override;

 private:
  Batch contenders(Batch rows) const;
  void keep(Batch rows);
  std::vector<Batch> take_kept();
  bool is_worth_trimming() const;

  size_t wanted_;
  std::shared_ptr<CutOff> cut_off_;

  std::mutex mutex_;
  std::vector<Batch> kept_;
  size_t kept_rows_ = 0;
  size_t kept_bytes_ = 0;
  bool is_trimming_ = false;
  WaitList waiting_for_trim_;
  bool has_overflowed_ = false;
};

}  // namespace riffle
