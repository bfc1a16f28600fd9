rule study_condition:
    input:
        lambda w: rules.download_book.output if studies.needs_book(w.study, w.condition) else [],
    output:
        studies.results / "conditions/{study}/{condition}.parquet",
    log:
        studies.results / "logs/{study}-{condition}.log",
    params:
        request=lambda w: studies.condition_request(w.study, w.condition),
        launcher=launcher,
    resources:
        mem_mb=lambda w, attempt: plan.memory_mb(studies.size(w.study, w.condition), attempt),
        runtime=lambda w, attempt: studies.minutes(w.study, w.condition, attempt),
        gpu=int(plan.device == "gpu"),
    conda:
        plan.environment
    shell:
        STAGE


rule study:
    input:
        study_conditions,
    output:
        table=studies.results / "{study}.parquet",
        png=studies.results / "figures/{study}.png",
        svg=studies.results / "figures/{study}.svg",
    log:
        studies.results / "logs/{study}.log",
    params:
        request=lambda w: studies.study_request(w.study),
        launcher=launcher,
    localrule: True
    conda:
        plan.environment
    shell:
        STAGE


rule studies:
    input:
        [
            expand([rules.study.output.table, rules.study.output.png], study=study)
            for study in studies.studies
        ],
    output:
        studies.results / "report.html",
    log:
        studies.results / "logs/report.log",
    params:
        request=reads("studies_report", "smoke"),
        launcher=launcher,
    localrule: True
    conda:
        plan.environment
    shell:
        STAGE


for study in studies.studies:

    rule:
        name:
            f"study_{study}"
        input:
            expand(rules.study.output, study=study),
