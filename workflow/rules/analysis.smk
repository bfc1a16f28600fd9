rule recall:
    input:
        rules.corpus.output.text,
        rules.train.input,
    output:
        table=RESULTS / "recall.parquet",
        checks=RESULTS / "checks.parquet",
    log:
        RESULTS / "logs/recall.log",
    params:
        request=reads("recall"),
        launcher=launcher,
    localrule: True
    conda:
        plan.environment
    shell:
        STAGE


rule statistics:
    input:
        rules.train.output,
        rules.recall.output.table,
    output:
        RESULTS / "claims.parquet",
    log:
        RESULTS / "logs/statistics.log",
    params:
        request=reads("statistics"),
        launcher=launcher,
    priority: 1
    localrule: True
    conda:
        plan.environment
    shell:
        STAGE


rule verify:
    # It has no output, so it compares every time.
    input:
        rules.statistics.output,
        rules.train.output,
    log:
        RESULTS / "logs/verify.log",
    params:
        request=reads("verify"),
        launcher=launcher,
    localrule: True
    conda:
        plan.environment
    shell:
        STAGE
