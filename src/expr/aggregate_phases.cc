#include "expr/aggregate_phases.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"

namespace riffle {
namespace {

/// The states of a whole aggregate, which give out or take in their partials as one struct.
class PhaseStates final : public AggregateStates {
 public:
  PhaseStates(std::unique_ptr<AggregateStates> whole, AggregatePhase phase, Type packed)
      : whole_(std::move(whole)), phase_(phase), packed_(std::move(packed)) {}

  void grow(size_t groups) override { whole_->grow(groups); }

  void update(const Batch& args, const uint32_t* groups) override {
    if (phase_ == AggregatePhase::Partial) return whole_->update(args, groups);
    const Column structs = args.columns[0].flattened();
    const uint8_t* valid = structs.validity();
    if (valid != nullptr && std::ranges::count(valid, valid + args.rows, 0) > 0) {
      throw internal_error("the state of a partial aggregate is NULL");
    }
    Batch fields{.rows = args.rows};
    for (const Column& field : structs.children()) fields.columns.push_back(field.flattened());
    whole_->merge(fields, groups);
  }

  void merge(const Batch& partials, const uint32_t* groups) override {
    whole_->merge(partials, groups);
  }

  Batch partials(Rows groups) const override { return whole_->partials(groups); }

  Column results(Rows groups) const override {
    if (phase_ == AggregatePhase::Final) return whole_->results(groups);
    return Column::nested(packed_, groups.size(), {}, {}, whole_->partials(groups).columns);
  }

  size_t held_bytes() const override { return whole_->held_bytes(); }

 private:
  std::unique_ptr<AggregateStates> whole_;
  AggregatePhase phase_;
  Type packed_;
};

Value result_for_no_rows(const BoundAggregate& function) {
  const std::unique_ptr<AggregateStates> states = function.make_states();
  states->grow(1);
  return states->results(std::array<uint32_t, 1>{0}).value(0);
}

}  // namespace

Type partials_type(const BoundAggregate& function) {
  Schema fields;
  for (const Type& type : function.partial_types) {
    fields.push_back({text("partial{}", fields.size()), type});
  }
  return Type::structure(std::move(fields));
}

BoundAggregate in_phase(const BoundAggregate& whole, AggregatePhase phase) {
  if (phase == AggregatePhase::Whole) return whole;
  if (whole.depends_on_order || whole.phase != AggregatePhase::Whole) {
    throw internal_error("{} cannot be computed in phases", whole.name);
  }
  const bool is_partial = phase == AggregatePhase::Partial;
  const Type packed = partials_type(whole);
  BoundAggregate part = whole;
  part.name = (is_partial ? "partial " : "final ") + whole.name;
  part.phase = phase;
  part.make_states = [make = whole.make_states, phase, packed] {
    return std::make_unique<PhaseStates>(make(), phase, packed);
  };
  if (is_partial) {
    part.type = packed;
    part.if_empty = result_for_no_rows(part);
  }
  return part;
}

}  // namespace riffle
