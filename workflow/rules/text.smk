rule download:
    output:
        DOWNLOADS / "{file}",
    log:
        DOWNLOADS / "logs/{file}.log",
    params:
        request=lambda wildcards: request("download", settings, source=SOURCES[wildcards.file]),
        launcher=launcher,
    localrule: True
    conda:
        plan.environment
    shell:
        STAGE


rule corpus:
    # A user's file enters by its content, so that touching it reruns nothing.
    input:
        DOWNLOADS / book.SOURCE.name if plan.needs_book else [],
    output:
        text=RESULTS / "corpus.txt",
        record=RESULTS / "corpus.json",
    log:
        RESULTS / "logs/corpus.log",
    params:
        request=reads("corpus", sources=corpus_files(settings)),
        launcher=launcher,
    localrule: True
    conda:
        plan.environment
    shell:
        STAGE


rule encode:
    input:
        rules.corpus.output.text,
    output:
        RESULTS / "encoded.npz",
    log:
        RESULTS / "logs/encode.log",
    params:
        request=reads("encode"),
        launcher=launcher,
    localrule: True
    conda:
        plan.environment
    shell:
        STAGE


rule conflicts:
    input:
        rules.encode.output,
    output:
        levels=RESULTS / "conflicts.parquet",
        floor=RESULTS / "floor.parquet",
    log:
        RESULTS / "logs/conflicts.log",
    params:
        request=reads("conflicts"),
        launcher=launcher,
    localrule: True
    conda:
        plan.environment
    shell:
        STAGE
