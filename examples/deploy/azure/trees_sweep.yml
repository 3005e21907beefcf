# Twenty random trials of a forest, ranked by their mean accuracy over the folds.
#   az ml job create -f trees_sweep.yml
type: sweep
experiment_name: devsel-trees
compute: azureml:devsel-gpus
inputs:
  table:
    type: uri_file
    path: azureml:table@latest
    mode: download
trial:
  environment: azureml:devsel@latest
  environment_variables:
    DEVSEL_DEVICE: cuda
  command: >-
    log_to_mlflow.py tabular ${{inputs.table}} --model forest --trees ${{search_space.trees}}
    --depth ${{search_space.depth}} --feature-share ${{search_space.feature_share}}
sampling_algorithm: random
search_space:
  trees:
    type: choice
    values: [50, 100, 200, 400]
  depth:
    type: choice
    values: [4, 8, 12, 16]
  feature_share:
    type: uniform
    min_value: 0.2
    max_value: 1.0
objective:
  primary_metric: mean_accuracy
  goal: maximize
limits:
  max_total_trials: 20
  max_concurrent_trials: 4
  trial_timeout: 1800
