"""Loads the Azure ML recipes with azure-ai-ml, which checks them against its schemas.

It makes no client, so it needs no network and no credentials, and says nothing of the service.
"""

import re
from pathlib import Path

from azure.ai.ml import load_compute, load_environment, load_job

deploy = Path(__file__).parents[2] / "examples" / "deploy"
folder = deploy / "azure"

instance = load_compute(folder / "instance.yml")
cluster = load_compute(folder / "cluster.yml")
environment = load_environment(folder / "environment.yml")
job = load_job(folder / "job.yml")

assert (instance.type, cluster.type) == ("computeinstance", "amlcompute")
assert cluster.min_instances == 0 < cluster.max_instances
assert (folder / environment.build.path / environment.build.dockerfile_path).is_file()
assert job.compute == cluster.name
assert job.environment == f"{environment.name}@latest"

source = (deploy.parent / "tabular" / "main.cpp").read_text()
for name in ("sweep.yml", "trees_sweep.yml"):
    sweep = load_job(folder / name)
    assert sweep.type == "sweep"
    assert (sweep.compute, sweep.trial.environment) == (job.compute, job.environment)

    # The schemas take a command as any text.
    placeholders = set(re.findall(r"\$\{\{search_space\.(\w+)\}\}", sweep.trial.command))
    assert placeholders == set(sweep.search_space)
    assert all(f'"{option} ' in source for option in re.findall(r"--[\w-]+", sweep.trial.command))
    assert f'"{sweep.objective.primary_metric}"' in source
print("azure_schema.py: passed")
