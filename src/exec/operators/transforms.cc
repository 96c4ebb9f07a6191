#include "exec/operators/transforms.h"

#include <utility>

#include "columns/gather.h"
#include "exec/operators/projector.h"

namespace riffle {
namespace {

class FilterTransform : public Transform {
 public:
  FilterTransform(ExprPtr predicate, std::vector<size_t> output, size_t lanes)
      : predicate_({std::move(predicate)}, lanes), output_(std::move(output)) {}

  Batch apply(size_t lane, Batch batch) override {
    const RowList rows = true_rows(predicate_.evaluate(lane, batch).columns[0]);
    const Batch output = batch.select(output_);
    return rows.size() == batch.rows ? output : take(output, rows);
  }

 private:
  Projector predicate_;
  std::vector<size_t> output_;
};

class ProjectTransform : public Transform {
 public:
  ProjectTransform(Exprs exprs, size_t lanes) : projector_(std::move(exprs), lanes) {}

  Batch apply(size_t lane, Batch batch) override { return projector_.evaluate(lane, batch); }

 private:
  Projector projector_;
};

}  // namespace

std::shared_ptr<Transform> make_filter_transform(ExprPtr predicate, std::vector<size_t> output,
                                                 size_t lanes) {
  return std::make_shared<FilterTransform>(std::move(predicate), std::move(output), lanes);
}

std::shared_ptr<Transform> make_project_transform(Exprs exprs, size_t lanes) {
  return std::make_shared<ProjectTransform>(std::move(exprs), lanes);
}

}  // namespace riffle
