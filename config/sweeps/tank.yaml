# The paper's tank in the paper's rooms, rewired at random for every run.
worlds: [empty, cluttered, t, first, narrow, circular]
seeds: 100
first_seed: 10000
