# The paper's experiment. README.md in this folder lists every setting.
corpus: moby-dick
length: 500
# seeds: 10, or 1 if all would start from the same `weights`
models: [clones, regular]
iterations: 100
hidden: 256
optimiser: momentum # and with it, a learning_rate of 1
momentum: 0.5
sigmoid_offset: 6
prompt: 10
device: auto
