# The whole workflow in seconds. The clones still learn this shorter text.
name: smoke
length: 80
seeds: 2
iterations: 80
hidden: 128
smoke: true
