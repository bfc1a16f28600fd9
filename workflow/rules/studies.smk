COLLECTION = studies.results / "{collection}"
SINGULAR = {"studies": "study", "applications": "application"}


rule example_data:
    input:
        lambda wildcards: [DOWNLOADS / name for name in studies.downloads(wildcards.example)],
    output:
        directory(studies.results / "applications/data/{example}"),
    log:
        studies.results / "applications/logs/data-{example}.log",
    params:
        request=lambda w: request("example", settings, **w, names=studies.downloads(w.example)),
        launcher=launcher,
    localrule: True
    conda:
        plan.environment
    shell:
        STAGE


rule study_condition:
    input:
        studies.inputs,
    output:
        COLLECTION / "conditions/{study}/{condition}.parquet",
    log:
        COLLECTION / "logs/{study}-{condition}.log",
    params:
        request=studies.condition_request,
        launcher=launcher,
    priority: lambda wildcards: int(studies.has_trainer(wildcards))  # so that its faults come early
    resources:
        mem_mb=condition_memory,
        runtime=lambda wildcards, attempt: studies.minutes(wildcards, attempt),
        **CARDS,
    conda:
        plan.environment
    shell:
        STAGE


rule study:
    input:
        study_conditions,
        plan.figure_style,
    output:
        table=COLLECTION / "{study}.parquet",
        rows=COLLECTION / "{study}.csv",
        summary=COLLECTION / "{study}.summary.csv",
        answer=COLLECTION / "{study}.txt",
        figure=[COLLECTION / f"figures/{{study}}.{suffix}" for suffix in plan.figure_suffixes],
    log:
        COLLECTION / "logs/{study}.log",
    params:
        request=studies.study_request,
        launcher=launcher,
    localrule: True
    conda:
        plan.environment
    shell:
        STAGE


rule page_of_study:
    input:
        rules.study.output.table,
        rules.study.output.figure,
    output:
        COLLECTION / "{study}.html",
    log:
        COLLECTION / "logs/{study}-report.log",
    params:
        request=reads("studies_report"),
        launcher=launcher,
    localrule: True
    conda:
        plan.environment
    shell:
        STAGE


rule studies_report:
    input:
        study_sections,
    output:
        COLLECTION / "report.html",
    log:
        COLLECTION / "logs/report.log",
    params:
        request=reads("studies_report"),
        launcher=launcher,
    localrule: True
    conda:
        plan.environment
    shell:
        STAGE


# The targets `studies` and `applications`, and `study_<name>` and `application_<name>` for one.
for collection, singular in SINGULAR.items():

    rule:
        name:
            collection
        input:
            expand(rules.studies_report.output, collection=collection),
            expand(rules.study.output, collection=collection, study=studies.files[collection]),
        params:
            forces="condition",

    for study in studies.files[collection]:

        rule:
            name:
                f"{singular}_{study}"
            input:
                expand(rules.page_of_study.output, collection=collection, study=study),
                expand(rules.study.output, collection=collection, study=study),
            params:
                forces="condition",
