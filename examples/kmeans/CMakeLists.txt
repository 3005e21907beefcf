# The tests of the kmeans example.

# 600 points with 4 features of variance 0.01 leave an inertia near 24 if every blob is found.
set(blobs --points 600 --features 4)
set(found "inertia 2[2-5][.]")

devsel_check_program("kmeans finds the blobs" RUN kmeans --device cpu ${blobs} PRINTS "cpu .*${found}")
devsel_check_program("kmeans reads the columns that it is given"
  RUN kmeans --device cpu --input examples/kmeans/towns.csv --columns x,y --clusters 2
  PRINTS "Points: .4, 2.*inertia 4\n")
devsel_check_program("kmeans refuses a header with no CSV file" RUN kmeans --header 1
  STATUS 2 PRINTS "need a CSV file")
devsel_check_program("kmeans says what it cannot write" RUN kmeans ${blobs} --svg absent/a.svg
  STATUS 1 PRINTS "cannot write .absent/a.svg")

if(DEVSEL_HAS_CUDA)
  devsel_check_program("kmeans compares and draws both devices' centres" SIMULATED
    RUN kmeans --device cuda:1 ${blobs} --svg /dev/stderr
    PRINTS "cuda:1 .*${found}.*within (0.0e.00|[0-9.]+e-0[5-9])"
    LOGS "^<svg .*<circle .*>cpu<.*>cuda:1<.*</svg>")
endif()
