riffle_library(syntax riffle_columns)
