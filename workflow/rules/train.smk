rule initialise:
    input:
        rules.encode.output,
        own_weights,
    output:
        RESULTS / "weights/initial-{seed}.npz",
    log:
        RESULTS / "logs/initialise-{seed}.log",
    params:
        request=reads("initialise"),
        launcher=launcher,
    localrule: True
    conda:
        plan.environment
    shell:
        STAGE


# One job trains one seed, or on a GPU all of them. It works in checkpoints that Snakemake does not
# know, since Snakemake deletes the outputs of a job that fails or gains a seed.
BATCH = plan.seeds if plan.batched else ["{seed}"]


rule train_model:
    input:
        rules.corpus.output.text,
        [RESULTS / f"weights/initial-{seed}.npz" for seed in BATCH],
    output:
        [temp(RESULTS / f"checkpoints/{{model}}-{seed}.done") for seed in BATCH],
    log:
        RESULTS / ("logs/train-{model}.log" if plan.batched else "logs/train-{model}-{seed}.log"),
    params:
        request=lambda wildcards: request(
            "train", settings, model=wildcards.model, seeds=job_seeds(wildcards)
        ),
        launcher=launcher,
    threads: training_threads
    priority: lambda wildcards: 2 if wildcards.model == "clones" else 1
    resources:
        mem_mb=lambda wildcards, attempt: plan.memory_mb(plan.size(wildcards.model), attempt),
        runtime=lambda wildcards, threads, attempt: plan.minutes(wildcards.model, threads, attempt),
        **CARDS,
    conda:
        plan.environment
    shell:
        STAGE


rule export:
    input:
        RESULTS / "checkpoints/{model}-{seed}.done",
        rules.corpus.output.text,
        rules.initialise.output,
    output:
        RESULTS / "weights/{model}-{seed}.npz",
    log:
        RESULTS / "logs/export-{model}-{seed}.log",
    params:
        request=reads("export"),
        launcher=launcher,
    priority: 3
    localrule: True
    conda:
        plan.environment
    shell:
        STAGE


rule train:
    input:
        expand(rules.export.output, model=settings.models, seed=plan.seeds),
    output:
        RESULTS / "loss.parquet",
    log:
        RESULTS / "logs/collect.log",
    params:
        request=reads("collect"),
        launcher=launcher,
        forces="export",  # so `--forcerun train` trains again
    localrule: True
    conda:
        plan.environment
    shell:
        STAGE
