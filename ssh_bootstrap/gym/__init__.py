"""The learned actions as a Gymnasium environment, `ssh_bootstrap.gym:SshBootstrap-v0`."""

import gymnasium

gymnasium.register("SshBootstrap-v0", "ssh_bootstrap.gym.env:SshBootstrapEnv")
