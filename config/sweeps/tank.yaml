# The paper's tank in the paper's rooms, rewired at random for every run.
worlds: [empty, cluttered, t, narrow, circular]
seeds: 20
first_seed: 10000
