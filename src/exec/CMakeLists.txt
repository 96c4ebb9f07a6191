riffle_library(exec riffle_plan)
