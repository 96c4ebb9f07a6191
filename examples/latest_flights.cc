// Prints the last three departures from an airport: latest_flights examples/flights SFO

#include <arrow/array.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>
#include <riffle/connection.h>

#include <iostream>

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: latest_flights FOLDER AIRPORT\n";
    return 2;
  }
  try {
    riffle::Connection db({{"threads", "2"}, {"memory_limit", "1GB"}});
    db.register_table("flights", argv[1]);
    riffle::Result result = db.sql(
        "SELECT date, destination FROM flights WHERE origin = ? "
        "ORDER BY date DESC, delay DESC LIMIT 3",
        {std::make_shared<arrow::StringScalar>(argv[2])});

    while (const auto batch = result.next()) {
      for (int64_t row = 0; row < batch->num_rows(); ++row) {
        std::cout << batch->column(0)->GetScalar(row).ValueOrDie()->ToString() << ' '
                  << batch->column(1)->GetScalar(row).ValueOrDie()->ToString() << '\n';
      }
    }
  } catch (const riffle::Error& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
  }
}
