# The tests of the tabular example.

# The label is 7 where exactly one of two features is high, which no linear model can learn. One of
# them is lost if it is read as a float, and neither is of use until it is standardised. The other
# columns are text, a constant, and noise with gaps.
set(text "name,stamp,kind,constant,noise,tiny\n")
foreach(row RANGE 59)
  math(EXPR stamp "1700000000 + ${row} % 2 * 10 + ${row} % 3")
  math(EXPR tiny "${row} / 2 % 2 * 10 + ${row} % 5")
  math(EXPR kind "(${row} + ${row} / 2) % 2 * 8 - 1")
  math(EXPR noise "${row} % 7")
  string(REPLACE 3 NA noise ${noise})
  string(APPEND text "row ${row},${stamp},${kind},0.1,${noise},${tiny}e-9\n")
endforeach()
set(table ${CMAKE_CURRENT_BINARY_DIR}/table.csv)
file(CONFIGURE OUTPUT ${table} CONTENT "${text}")

set(job tabular ${table} --label kind --features stamp,constant,noise,tiny
  --folds 2 --hidden 16 --epochs 20 --lr 0.05)
set(on_cpu --prepare-device cpu --train-device cpu)
set(learns "fold.: 1, .accuracy.*train_seconds.*mean_accuracy.: 1.000000")

devsel_check_program("tabular learns a table" RUN ${job} ${on_cpu}
  PRINTS "rows.: 60, .features.: 4, .classes.: 2.*${learns}")
devsel_check_program("tabular is linear with no hidden units" RUN ${job} ${on_cpu} --hidden 0
  PRINTS "mean_accuracy.: 0.[0-7]")
devsel_check_program("tabular needs classes" RUN ${job} --label constant --features tiny
  STATUS 1 PRINTS "label of row 1 is 0.1, not a whole number")
devsel_check_program("tabular needs a row for each fold" RUN ${job} --folds 61
  STATUS 1 PRINTS "60 rows are too few for 61 folds")
devsel_check_program("tabular refuses the label as a feature" RUN ${job} --features tiny,kind
  STATUS 2 PRINTS "among the features")
devsel_check_program("tabular gives no score after diverging" RUN ${job} ${on_cpu} --lr 1e30
  STATUS 1 PRINTS "diverged")

if(DEVSEL_HAS_CUDA)
  devsel_check_program("tabular prepares on one GPU and trains on another" SIMULATED
    RUN ${job} --prepare-device cuda:0 --train-device cuda:1
    PRINTS "prepare_device.: .cuda:0., .train_device.: .cuda:1.*${learns}")
endif()

devsel_check_program("tabular names its models" RUN ${job} --model tree
  STATUS 2 PRINTS "network, forest or boosted")

if(TARGET devsel::xgboost AND TARGET devsel::parquet)
  # The label is "odd" where a time, which float would round to a constant, or a category is high,
  # but not both. Another column is noise with gaps.
  set(job tabular tests/fixtures/parquet/job.parquet --label kind --categories kind --folds 2
    --trees 20 --feature-share 1)
  foreach(model forest boosted)
    devsel_check_program("tabular learns a Parquet table with --model ${model}"
      RUN ${job} --model ${model} ${on_cpu}
      PRINTS "features.: 3, .classes.: 2.*${learns}.*model.: .${model}., .trees.: 20, .depth.: 6")
  endforeach()
  devsel_check_program("tabular's trees are as deep as it is told"
    RUN ${job} --model boosted --depth 1 ${on_cpu} PRINTS "mean_accuracy.: 0.[0-8]")
  devsel_check_program("tabular's trees take more than two classes"
    RUN ${job} --model forest --label size --features stamp,kind ${on_cpu} PRINTS "classes.: 3")

  if(DEVSEL_HAS_CUDA)
    devsel_check_program("tabular's trees fall back where XGBoost has no CUDA" SIMULATED
      RUN ${job} --model forest
      LOGS "XGBoost was built without CUDA"
      PRINTS "prepare_device.: .cuda:0., .train_device.: .cpu.*${learns}")
    devsel_check_program("tabular's trees do not fall back from a GPU that is named" SIMULATED
      RUN ${job} --model forest --train-device cuda STATUS 1 PRINTS "XGBoost was built without CUDA")
  endif()
endif()
