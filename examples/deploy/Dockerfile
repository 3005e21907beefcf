# The example jobs, with cuBLAS, Arrow, XGBoost and MLflow. From the repository's root:
#
#   docker build -f examples/deploy/Dockerfile -t devsel .
#   docker run --rm --gpus all devsel device_info
#
# P100 and V100 GPUs, and drivers older than 580, need CUDA 12: --build-arg CUDA=12.6.3
ARG CUDA=13.0.0

FROM mambaorg/micromamba:2 AS libraries
ARG CUDA
USER root
# There is no driver here, so conda is told which CUDA to choose XGBoost's build for.
RUN CONDA_OVERRIDE_CUDA=${CUDA} micromamba create -y -p /opt/tables -c conda-forge \
      libparquet 'libxgboost=3.*=cuda*'

FROM nvidia/cuda:${CUDA}-devel-ubuntu24.04 AS build
COPY --from=libraries /opt/tables /opt/tables
RUN apt-get update && apt-get install -y --no-install-recommends cmake ninja-build libfmt-dev
WORKDIR /src
COPY CMakeLists.txt ./
COPY cmake cmake
COPY include include
COPY examples examples
COPY benchmarks benchmarks
COPY tools tools
# Native code for every generation, since a driver refuses PTX from a toolkit newer than itself.
RUN cmake -B build -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_CUDA_ARCHITECTURES=all-major \
      -DDEVSEL_CUDA=ON -DDEVSEL_COMPRESS_KERNELS=ON \
      -DDEVSEL_WITH_PARQUET=ON -DDEVSEL_WITH_XGBOOST=ON -DArrow_DIR=/opt/tables/lib/cmake/Arrow \
      -DParquet_DIR=/opt/tables/lib/cmake/Parquet -Dxgboost_DIR=/opt/tables/lib/cmake/xgboost \
    && cmake --build build --target device_info kmeans tabular

FROM nvidia/cuda:${CUDA}-runtime-ubuntu24.04
RUN apt-get update && apt-get install -y --no-install-recommends libfmt9 python3-venv \
    && rm -rf /var/lib/apt/lists/* \
    && python3 -m venv /opt/mlflow \
    && /opt/mlflow/bin/pip install --no-cache-dir mlflow-skinny azureml-mlflow
ENV PATH=/opt/mlflow/bin:$PATH
COPY --from=libraries /opt/tables/lib /opt/tables/lib
COPY --from=build /src/build/bin/ /usr/local/bin/
COPY examples/deploy/log_to_mlflow.py /usr/local/bin/
CMD ["device_info"]
